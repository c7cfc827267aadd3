layers:
  - {type: input, units: bernoulli}
  - {type: rbm, size: 500}
pretrain: {algorithm: pcd, steps: 5, epochs: 30, optimizer: adam, rate: 0.002, schedule: linear, weight_decay: 0.01}
