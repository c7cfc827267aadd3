# Salakhutdinov and Hinton's 784-500-1000 machine for the binarised MNIST digits; see docs/results.md.
layers:
  - {name: pixels, type: input, units: bernoulli, shape: [28, 28]}
  - {name: h1, type: rbm, size: 500, pretrain: {steps: 20, epochs: 25}}
  - {name: h2, type: rbm, size: 1000}
pretrain: {epochs: 15, centering: true, rate: 0.06, schedule: linear, weight_decay: 0.00015}
finetune: {method: dbm, epochs: 20, mean_field_steps: 5, steps: 5, rate: 0.001}
