title: IREE unstacks the columns of a batch of any size
model: ../support/one_line.py:export
params:
  inputs: x=np.float32([[1, 2], [3, 4]])
  code: tf.unstack(x, 2, 1)[0]
  right: "[1.0, 3.0]"
  open_batch: true
calls: returned
ops: [[unstack, concat, stack]]
like: tf.unstack
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: iree
    tf: 2.13..
    outcome: crash
    message: SIGABRT
    reason: TensorFlow aborts the import, since it makes a static slice of a dimension whose size is open.
