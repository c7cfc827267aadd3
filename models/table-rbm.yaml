# One RBM for any table, to fill its missing cells, find its outliers or sample new rows.
layers:
  - {type: rbm, size: 128}
pretrain: {steps: 10, updates: 15000, optimizer: adam, rate: 0.005, schedule: linear}
