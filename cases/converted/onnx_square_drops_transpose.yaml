title: tf2onnx drops a transpose whose result is squared
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[1, 2]])
  code: tf.square(tf.transpose(x))
  right: "[[1.0], [4.0]]"
calls: returned
ops: [[transpose, avg_pool2d, max_pool2d, depthwise_conv2d], [square, squared_difference, l2_normalize, reshape]]
like: square|l2_normalize
steps: [load, onnxruntime]
requires: {tf: 2.15..}
expect:
  - step: onnxruntime
    outcome: mismatch
    kind: ordinary
    cause: onnx_square_drops_transpose
    reason: The transpose is lost, whether the model or the layout of a convolution or pool asked for it.
    example:
      <<: *line
      prints: "[[1., 4.]]"
      tf: 2.22.1
      runtime: 1.32.0
