# A density model of binary rows, with settings for the binarised MNIST digits.
layers:
  - {type: input, units: bernoulli}
  - {type: rbm, size: 500}
pretrain: {steps: 25, centering: true, epochs: 60, rate: 0.06, schedule: linear,
           weight_decay: 0.00015}
