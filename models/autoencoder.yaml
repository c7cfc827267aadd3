# Squeezes rows of values from 0 to 1 into two numbers each, for a map.
layers:
  - {type: input, units: bernoulli}
  - {type: rbm, size: 100}
  - {type: rbm, size: 2, units: gaussian}  # a linear code
finetune: {method: autoencoder}
