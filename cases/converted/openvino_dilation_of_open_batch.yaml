title: OpenVINO drops a dilated convolution when the batch size is open
model: ../support/one_line.py:export
params: &line
  inputs: x=np.ones([1, 1, 1, 1], np.float32), y=np.ones([1, 1, 1, 1], np.float32)
  code: tf.nn.conv2d(x, [[[[2.0]]], [[[3.0]]], [[[4.0]]]], 1, "SAME", dilations=[2, 1]) - y
  right: "[[[[2.0]]]]"
  open_batch: true
calls: returned
ops: [conv2d, subtract]
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    runtime: {openvino: 2026.5..}
    outcome: mismatch
    kind: ordinary
    cause: openvino_dilation_of_open_batch
    reason: The convolution contributes nothing to the difference.
    example:
      <<: *line
      prints: "[[[[-1.]]]]"
      tf: 2.22.1
      runtime: 2026.5.1
