layers:
  - {type: ratings, by: user}
  - {type: rbm, size: 100}
pretrain: {optimizer: adam}
