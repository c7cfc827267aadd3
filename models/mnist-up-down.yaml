# Hinton, Osindero and Teh's belief net for the MNIST digits; see docs/results.md.
layers:
  - {name: pixels, type: input, units: bernoulli, shape: [28, 28]}
  - {name: h1, type: rbm, size: 500}
  - {name: h2, type: rbm, size: 500}
  - {name: digit, type: target}
  - {name: top, type: rbm, from: [h2, digit], size: 2000,
     pretrain: {epochs: 15, rate: 0.05, generative_weight: 1}}
pretrain: {epochs: 25, batch: 100, rate: 0.1, hidden_bias: -2}
finetune: {method: up-down, epochs: 50, steps: 2, rate: 0.05}
