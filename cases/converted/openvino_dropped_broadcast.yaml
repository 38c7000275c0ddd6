title: OpenVINO drops a broadcast that adds a dimension
model: ../support/one_line.py:export
params: &line
  inputs: x=np.int32([[[1, 2], [3, 4]]])
  code: tf.transpose(tf.broadcast_to(tf.squeeze(x, 0), [1, 2, 2]), [0, 1, 2]) * 0
  right: "[[[0, 0], [0, 0]]]"
calls: returned
ops: [squeeze, broadcast_to, transpose, multiply]
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_dropped_broadcast
    reason: The result lacks the dimension that the broadcast adds.
    example:
      <<: *line
      prints: "[[0, 0], [0, 0]]"
      tf: 2.22.1
      runtime: 2026.5.1
