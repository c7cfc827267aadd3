# Zalando's Fashion-MNIST, which gains more from a wide first layer than from depth; see docs/results.md.
layers:
  - {name: pixels, type: input, units: bernoulli, shape: [28, 28]}
  - {name: h1, type: rbm, size: 1200}
  - {name: h2, type: rbm, size: 600}
  - {name: article, type: classifier}
pretrain: {epochs: 25, batch: 100, rate: 0.2, weight_decay: 0.00005, hidden_bias: -2}
finetune: {epochs: 65, batch: 200, rate: 0.003, dropout: 0.15, input_dropout: 0.12,
           l1_decay: 0.001, label_smoothing: 0.1, holdout: 0}
