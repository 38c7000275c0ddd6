title: IREE reverses a batch of any size
model: ../support/one_line.py:export
params:
  inputs: x=np.float32([[1], [2]])
  code: x[::-1, :]
  right: "[[2.0], [1.0]]"
  open_batch: true
calls: returned
ops: [[strided_slice, reshape, cumsum, space_to_depth, resize, resize_gradient]]
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: iree
    tf: 2.13..
    outcome: crash
    message: SIGSEGV
    reason: With an open batch size, the importer leaves TensorFlow's own op in the module, and the compiler crashes on it.
  - step: iree
    tf: ..2.12
    outcome: error
    message: illegal op still exists
    reason: The importer cannot slice a batch whose size is open.
