title: Pooling leaves out the padding after a bidirectional GRU
model: masks.py:pooled_gru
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
    runtime: {writer_keras: 3.7..3.15, keras: 3.16..}
    outcome: mismatch
    kind: ordinary
    cause: keras_dropped_mask
    reason: From Keras 3.16 on, a recurrent layer does not pass its mask on.
  - step: keras_load
    runtime: {writer_keras: 3.16.., keras: ..3.15}
    outcome: mismatch
    kind: other
    cause: keras_reference_lacks_mask
    reason: The writer has dropped the mask, so the reference counts the padding, and the reader does not.
  - step: keras_load
    runtime: {writer_keras: ..3.2, keras: ..3.2}
    outcome: error
    message: Layer 'gru_cell' expected 3 variables
    reason: Up to Keras 3.2, the loader does not find the weights of this bidirectional layer in its own file.
