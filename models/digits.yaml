# The 8x8 digits in examples/.
layers:
  - {type: input, units: bernoulli, shape: [8, 8]}
  - {type: rbm, size: 256}
  - {type: rbm, size: 256}
  - {type: classifier}
