title: The mask passes through TimeDistributed
model: masks.py:time_distributed
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: [[3, 1, 8, 2, 5, 7], [4, 6, 2, 0, 0, 0], [1, 0, 0, 0, 0, 0]]}
expect:
  - step: keras_load
    runtime: {writer_keras: ..3.15, keras: 3.16..}
    outcome: mismatch
    kind: ordinary
    cause: keras_dropped_mask
    reason: From Keras 3.16 on, TimeDistributed does not pass its mask on, and nor does a recurrent layer.
  - step: keras_load
    runtime: {writer_keras: 3.16.., keras: ..3.15}
    outcome: mismatch
    kind: other
    cause: keras_reference_lacks_mask
    reason: The writer has dropped the mask, so the reference counts the padding, and the reader does not.
