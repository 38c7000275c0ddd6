title: OpenVINO tiles the wrong axis after a pool
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[[1], [2]]]])
  code: tf.tile(tf.nn.avg_pool2d(x, 1, 1, "SAME"), [1, 1, 1, 2])
  right: "[[[[1.0, 1.0], [2.0, 2.0]]]]"
calls: returned
ops: [[transpose, conv2d, depthwise_conv2d, avg_pool2d, max_pool2d], [tile, elu, subtract]]
like: tf.tile
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_transposed_tile
    reason: The converter moves a transpose past the tile, and permutes the repeats the wrong way. Each convolution and pool ends in such a transpose.
    example:
      <<: *line
      prints: "[[[[1.], [2.]], [[1.], [2.]]]]"
      tf: 2.22.1
      runtime: 2026.5.1
