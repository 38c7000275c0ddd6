title: Discretization keeps its boundaries
model: preprocessing.py:discretization
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
expect:
  - step: keras_load
    runtime: {writer_keras: ..3.11, keras: 3.12..}
    outcome: mismatch
    message: dtype int32, expected int64
    kind: other
    cause: keras_bins_are_int32
    reason: From Keras 3.12 on, the bins are int32.
