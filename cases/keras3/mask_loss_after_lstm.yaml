title: The loss leaves out the padding after an LSTM
model: masks.py:loss_after_lstm
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: [[3, 1, 8, 2, 5, 7], [4, 6, 2, 0, 0, 0], [1, 0, 0, 0, 0, 0]]}
steps: [save, keras_load, train]
expect:
  - step: [keras_load, train]
    runtime: {writer_keras: ..3.6, keras: 3.16..}
    outcome: error
    message: OrthogonalInitializer
    reason: Keras 3.16 no longer resolves the name that this initializer had up to 3.6.
  - step: train
    runtime: {writer_keras: 3.7..3.15, keras: 3.16..}
    outcome: mismatch
    kind: ordinary
    cause: keras_dropped_mask
    reason: From Keras 3.16 on, a recurrent layer does not pass its mask on.
  - step: train
    runtime: {writer_keras: 3.16.., keras: ..3.15}
    outcome: mismatch
    kind: other
    cause: keras_reference_lacks_mask
    reason: The writer has dropped the mask, so the reference counts the padding, and the reader does not.
