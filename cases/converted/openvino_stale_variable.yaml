title: OpenVINO reads a variable's old value after an update
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([2])
  variable: tf.Variable([1.0])
  code: v.assign_add(x).read_value() * 2
  right: "[6.0]"
calls: returned
ops: [[assign, assign_add]]
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_stale_variable
    reason: The read that follows an update gives the value from before it.
    example:
      <<: *line
      prints: "[2.]"
      tf: 2.22.1
      runtime: 2026.5.1
