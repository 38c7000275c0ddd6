title: OpenVINO misplaces a stacked axis when a reduction follows
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[1, 2], [3, 4]])
  code: tf.reduce_max(tf.stack([x], -2), 2)
  right: "[[2.0], [4.0]]"
calls: returned
ops: [[stack, expand_dims], [reduce_max, reduce_min]]
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_reduced_stack
    reason: The converter moves the new axis past the reduction, and miscounts if either has a negative axis.
    example:
      <<: *line
      prints: "[[2., 4.]]"
      tf: 2.22.1
      runtime: 2026.5.1
