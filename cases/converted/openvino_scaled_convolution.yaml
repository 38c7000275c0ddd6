title: OpenVINO gives a strided convolution a row too many after a multiplication
model: ../support/one_line.py:export
params: &line
  inputs: x=np.ones([1, 3, 2, 1], np.float32)
  code: tf.nn.conv2d(x * [[[[1.0], [2.0]]]], [[[[1.0, 2.0]]]], [3, 2], [[0, 0], [2, 0], [0, 0], [0, 0]])
  right: "[[[[0.0, 0.0]], [[1.0, 2.0]]]]"
calls: returned
ops: [multiply, conv2d]
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_scaled_convolution
    reason: The result has the wrong shape.
    example:
      <<: *line
      prints: "[[[[0., 0.]], [[0., 0.]], [[1., 2.]]]]"
      tf: 2.22.1
      runtime: 2026.5.1
