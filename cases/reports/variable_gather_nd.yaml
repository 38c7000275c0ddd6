title: Load and re-save a model that calls a variable's gather_nd
links:
  - https://github.com/tensorflow/tensorflow/issues/40912
  - https://github.com/keras-team/keras/issues/15483
model: loading.py:gather_nd
calls:
  - inputs: {at: [[[0, 1], [2, 2]]]}
    outputs: {y: [[1, 8]]}
steps: [load, resave]
expect:
  - step: load
    tf: [2.2, 2.5..2.8]
    outcome: error
    message: must be <= params.rank
    reason: On loading, the variable's handle is taken for a scalar.
  - step: save
    device: cpu-mirrored
    outcome: error
    message: AttributeError
    reason: A mirrored variable has no `gather_nd`.
