title: Take the gradient of max pooling with indices on an empty batch
model: kernels.py:empty_argmax_pool
calls: {inputs: {x: {values: [], shape: [0, 2, 2, 1]}, bias: 3}, outputs: {y: 3}}
steps: [load]
requires: {tf: 2.0..}  # 1.15 takes the window's size only as a list
expect:
  - step: load
    tf: [..2.1.3, 2.2.0..2.2.2, 2.3.0..2.3.2, 2.4.0..2.4.1]
    outcome: crash
    message: SIGFPE
    reason: The gradient's kernel divides by the size of the empty batch.
  - step: load
    tf: [2.3.4, 2.4.3..2.4.4, 2.5.1..2.5.3, 2.6.0rc2..]
    outcome: error
    message: tensor_in must not be empty
    kind: intended
    reason: A later patch made the pooling itself refuse an empty batch.
