title: XLA multiplies the matrices that a mask lets through
model: ../support/one_line.py:export
params:
  inputs: x=np.ones([1, 5, 3, 3], np.float32), keep=np.array([True])
  code: tf.matmul(tf.boolean_mask(x, keep)[:, None], tf.ones([3, 4]))
  right: np.full([1, 1, 5, 3, 4], 3.0)
calls: returned
ops: [boolean_mask, [matmul, matmul_gradient, expand_dims]]
like: matmul
steps: [load, resave, jit_compile]
expect:
  - step: jit_compile
    tf: 2.11..
    outcome: crash
    message: SIGABRT
    reason: XLA fails a check while it follows the open dimension through a reshape.
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: [not compilable, No registered 'Where']
    reason: XLA has no kernel for Where.
  - step: [load, resave]
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: [values differ, SIGFPE]
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN gives wrong matmuls and convolutions, or crashes in them.
