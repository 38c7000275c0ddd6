title: Save dense layers as a .keras file
model: files.py:dense
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
expect:
  - step: save
    tf: 2.16
    runtime: {writer_keras: 3.16..}
    outcome: error
    message: NoneType copy mode not allowed
    reason: Keras 3.16 asks numpy for `copy=None`, which numpy 1 refuses, and TensorFlow 2.16 needs numpy 1.
