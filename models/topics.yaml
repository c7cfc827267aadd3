layers:
  - {name: words, type: input, units: replicated-softmax}
  - {name: topics, type: rbm, size: 50}
pretrain: {optimizer: adam, rate: 0.001, epochs: 30, steps: 1}
