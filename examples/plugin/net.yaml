# A classifier on ternary hidden units. Point --plugin-path at the folder that holds ternary.so.
layers:
  - {type: rbm, size: 100, units: ternary}
  - {type: classifier}
