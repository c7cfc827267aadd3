# Hinton and Salakhutdinov's 784-1000-500-250-30 autoencoder for the MNIST digits; see docs/results.md.
layers:
  - {name: pixels, type: input, units: bernoulli, shape: [28, 28]}
  - {name: h1, type: rbm, size: 1000}
  - {name: h2, type: rbm, size: 500}
  - {name: h3, type: rbm, size: 250}
  - {name: code, type: rbm, size: 30, units: gaussian, pretrain: {rate: auto, hidden_bias: 0}}
pretrain: {epochs: 15, batch: 100, rate: 0.1, hidden_bias: -1}
finetune: {method: autoencoder, epochs: 60, batch: 200, rate: 0.001, weight_decay: 0.03, holdout: 0}
