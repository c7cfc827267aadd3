# Ackley, Hinton and Sejnowski's 4-2-4 encoder, for examples/encoder.csv. The two groups of four
# visible units can agree only through two hidden ones, which have to find a code for the patterns.
layers:
  - {type: boltzmann, size: 2, couplings: {visible: false}}
pretrain: {algorithm: cd, rate: 0.03, schedule: linear}
