# A recommender for rows of user, item and rating. `by: item` makes each item a row of the RBM.
layers:
  - {type: ratings, by: user}
  - {type: rbm, size: 100}
pretrain: {optimizer: adam}
