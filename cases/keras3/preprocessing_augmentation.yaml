title: Random augmentation does nothing in inference
model: preprocessing.py:augmentation
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 3, 3, 1], low: -1, high: 1}}
expect:
  - step: keras_load
    runtime: {writer_keras: ..3.5, keras: 3.6..}
    outcome: error
    message: "RandomRotation: {'value_range'"
    reason: RandomRotation has lost an argument that earlier releases wrote.
