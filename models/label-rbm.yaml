layers:
  - {name: x, type: input}
  - {name: y, type: target}
  - {name: joint, type: rbm, from: [x, y], size: 1500}
pretrain: {objective: hybrid, updates: 30000, optimizer: adam, rate: 0.003, schedule: cosine, weight_decay: 0.01}
