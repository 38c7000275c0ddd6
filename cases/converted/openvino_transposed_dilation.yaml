title: OpenVINO miscomputes a dilated depthwise convolution after a transpose
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[[1], [2]], [[3], [4]]]])
  code: tf.nn.depthwise_conv2d(tf.transpose(x, [2, 1, 0, 3]), [[[[1.0]]], [[[2.0]]]], [1, 1, 1, 1], "SAME", dilations=[2, 1])
  right: "[[[[6.0]], [[1.0]]], [[[8.0]], [[2.0]]]]"
calls: returned
ops: [transpose, depthwise_conv2d]
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_transposed_dilation
    reason: The result has the wrong shape.
    example:
      <<: *line
      prints: "[[[[6.], [1.]], [[8.], [2.]]]]"
      tf: 2.22.1
      runtime: 2026.5.1
