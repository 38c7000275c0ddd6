title: OpenVINO miscomputes a backward slice after an ellipsis and an index
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[1, 2]], [[3, 4]]])
  code: x[..., :, 0, 1:0:-1]
  right: "[[2.0], [4.0]]"
calls: returned
ops: strided_slice
like: '\.\.\..*:-\d\]'
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_backward_slice
    reason: The slice ignores its end, so it copies too many values. On a larger tensor it writes past its buffer.
    example:
      <<: *line
      prints: "[[2.], [1.]]"
      tf: 2.22.1
      runtime: 2026.5.1
