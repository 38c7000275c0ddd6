title: The mask passes through one LSTM to the next, in a functional model
model: masks.py:stacked_lstms_functional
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
  - step: keras_load
    runtime: {writer_keras: 3.16.., keras: ..3.15}
    outcome: mismatch
    kind: other
    cause: keras_reference_lacks_mask
    reason: The writer has dropped the mask, so the reference counts the padding, and the reader does not.
