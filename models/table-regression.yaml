# A regressor for any table: dbn train models/table-regression.yaml rows.csv --target COLUMN -o m.dbn
# The inputs, their scaling and the length of training all come from the data.
layers:
  - {type: rbm, size: 256, units: relu}  # rectified units keep the size of a number
  - {type: rbm, size: 128}
  - {type: regressor}
finetune: {dropout: 0.05}
