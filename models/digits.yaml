layers:
  - {type: rbm, size: 256}
  - {type: rbm, size: 256}
  - {type: classifier}
