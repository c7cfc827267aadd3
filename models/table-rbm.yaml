layers:
  - {type: rbm, size: 64}
pretrain: {algorithm: pcd, steps: 3, optimizer: adam, rate: 0.005, schedule: linear}
