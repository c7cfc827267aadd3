# Fifty topics of a LIBSVM file of word counts: Salakhutdinov and Hinton's replicated softmax.
layers:
  - {name: words, type: input, units: replicated-softmax}
  - {name: topics, type: rbm, size: 50}
pretrain: {steps: 5, epochs: 30, optimizer: adam, rate: 0.003}
