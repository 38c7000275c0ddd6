title: ONNX Runtime miscomputes a branch that uses a convolution twice
model: ../support/one_line.py:export
params: &line
  inputs: x=np.ones([1, 1, 2, 1], np.float32), t=np.float32([-1])
  code: '(lambda y: tf.cond(t[0] > 0, lambda: y * 2, lambda: y - y * 2))(tf.nn.conv2d(x, [[[[3.0]], [[2.0]]]], 1, "VALID"))'
  right: "[[[[-5.0]]]]"
calls: returned
ops: [conv2d, cond]
steps: [load, onnxruntime]
requires: {tf: 2.15..}
expect:
  - step: onnxruntime
    runtime: {onnxruntime: 1.26..}
    outcome: mismatch
    kind: ordinary
    cause: onnx_convolution_in_branch
    reason: The branch reads the scaled convolution where it should read the plain one.
    example:
      <<: *line
      prints: "[[[[-10.]]]]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    runtime: {onnxruntime: ..1.20}
    outcome: crash
    message: SIGABRT
    reason: The session reads past the end of a list of a node's arguments.
