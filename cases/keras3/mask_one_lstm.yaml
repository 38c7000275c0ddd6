title: An LSTM skips the padding of its ids
model: masks.py:one_lstm
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: [[3, 1, 8, 2, 5, 7], [4, 6, 2, 0, 0, 0], [1, 0, 0, 0, 0, 0]]}
expect:
  - step: keras_load
    runtime: {writer_keras: ..3.6, keras: 3.16..}
    outcome: error
    message: OrthogonalInitializer
    reason: Keras 3.16 no longer resolves the name that this initializer had up to 3.6.
