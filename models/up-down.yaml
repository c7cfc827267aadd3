# A small belief net that classifies rows of values from 0 to 1, and draws new ones of a class.
layers:
  - {type: input, units: bernoulli}
  - {type: rbm, size: 100}
  - {type: rbm, size: 200}
  - {type: classifier}
pretrain: {generative_weight: 1}
finetune: {method: up-down}
