# A small deep Boltzmann machine for rows of values from 0 to 1.
layers:
  - {type: input, units: bernoulli}
  - {type: rbm, size: 100}
  - {type: rbm, size: 50}
finetune: {method: dbm}
