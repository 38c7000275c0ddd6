title: Save an LSTM as a .keras file
model: files.py:lstm
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
expect:
  - step: keras_load
    runtime: {writer_keras: ..3.6, keras: 3.16..}
    outcome: error
    message: OrthogonalInitializer
    reason: Keras 3.16 no longer resolves the name that this initializer had up to 3.6.
