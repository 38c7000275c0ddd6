title: OpenVINO miscomputes a slice that both drops an axis and adds one
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[1, 2], [3, 4]])
  code: x[0, None]
  right: "[[1.0, 2.0]]"
calls: returned
ops: strided_slice
like: 'None'
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_index_and_new_axis
    reason: Only the first value of the slice is copied.
    example:
      <<: *line
      prints: "[[1., 0.]]"
      tf: 2.22.1
      runtime: 2026.5.1
