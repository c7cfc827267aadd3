# MNIST with 1,000 labels; the other rows have an empty target. See docs/results.md.
layers:
  - {name: pixels, type: input, units: bernoulli, shape: [28, 28]}
  - {name: h1, type: rbm, size: 500}
  - {name: h2, type: rbm, size: 500}
  - {name: h3, type: rbm, size: 2000}
  - {name: digit, type: classifier}
pretrain: {epochs: 15, batch: 100, rate: 0.1, hidden_bias: -2}
finetune: {epochs: 200, batch: 50, rate: 0.001, dropout: 0.1, input_dropout: 0.1,
           adversarial: 0.12, consistency: 2, holdout: 0}
