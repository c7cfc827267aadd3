# The net of mnist.yaml, trained for longer; see docs/results.md.
layers:
  - {name: pixels, type: input, units: bernoulli, shape: [28, 28]}
  - {name: h1, type: rbm, size: 500}
  - {name: h2, type: rbm, size: 500}
  - {name: h3, type: rbm, size: 2000}
  - {name: digit, type: classifier}
pretrain: {epochs: 25, batch: 100, rate: 0.1, hidden_bias: -2}
finetune: {epochs: 55, batch: 200, rate: 0.002, dropout: 0.1, input_dropout: 0.1,
           adversarial: 0.08, label_smoothing: 0.1, holdout: 0}
