# A density model for a few binary columns, such as NLTCS's sixteen. Its likelihood is exact.
layers:
  - {type: input, units: bernoulli}
  - {type: rbm, size: 32}
pretrain: {algorithm: pcd, steps: 5, epochs: 300, batch: 200, optimizer: adam, rate: 0.02,
           schedule: linear}
