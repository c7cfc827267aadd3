# A classifier for any table: dbn train models/table.yaml rows.csv --target COLUMN -o model.dbn
# The inputs, their scaling and the length of training all come from the data.
layers:
  - {type: rbm, size: 256, units: relu}  # rectified units keep the size of a number
  - {type: rbm, size: 128}
  - {type: classifier}
finetune: {dropout: 0.2}
