title: OpenVINO's saved file miscomputes the gradient of a convolution
model: ../support/one_line.py:export
params: &line
  inputs: x=np.ones([2, 4, 1, 2], np.float32)
  variable: tf.Variable([[[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]]]])
  code: tf.gradients(tf.square(tf.nn.conv2d(x, v, [3, 1], [[0, 0], [1, 1], [0, 1], [0, 0]]) + 1), x)[0]
  right: "[[[[0.0, 0.0]], [[0.0, 0.0]], [[38.0, 86.0]], [[0.0, 0.0]]]] * 2"
calls: returned
ops: conv2d_gradient
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    runtime: {openvino: 2026.5..}
    outcome: mismatch
    kind: ordinary
    cause: openvino_convolution_gradient
    reason: The gradient uses the filter with its channels swapped. The model is right until it is saved and read again.
    example:
      <<: *line
      prints: "[[[[ 0., 0.]], [[ 0., 0.]], [[52., 76.]], [[ 0., 0.]]], [[[ 0., 0.]], [[ 0., 0.]], [[52., 76.]], [[ 0., 0.]]]]"
      tf: 2.22.1
      runtime: 2026.5.1
