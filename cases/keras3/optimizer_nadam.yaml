title: Resume training with Nadam
model: learning.py:nadam
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
steps: [save, keras_load, train]
expect:
  - step: [keras_load, train]
    runtime: {writer_keras: ..3.9, keras: 3.10..}
    outcome: error
    message: objects that could not be loaded
    reason: Nadam's variables are stored by their order, which Keras 3.10 has changed.
