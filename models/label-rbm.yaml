# An RBM as a classifier: Larochelle and Bengio's hybrid of 1,500 hidden units, with settings for MNIST.
layers:
  - {name: x, type: input}
  - {name: y, type: target}
  - {name: joint, type: rbm, from: [x, y], size: 1500}
pretrain: {objective: hybrid, generative_weight: 0.01, updates: 18000, optimizer: adam, rate: 0.005,
           schedule: cosine, weight_decay: 0.03}
