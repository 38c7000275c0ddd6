title: OpenVINO loses a dimension when a constant of a higher rank follows a matrix product
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[1, 2]])
  code: "[[[3.0, 3.0]]] - (x @ [[1.0, 2.0], [3.0, 4.0]] - [1.0, 2.0])"
  right: "[[[-3.0, -5.0]]]"
  open_batch: true
calls: returned
ops: [matmul, subtract]
like: '\[\[\['
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    runtime: {openvino: 2026.5..}
    outcome: mismatch
    kind: ordinary
    cause: openvino_matmul_loses_rank
    reason: The result lacks the dimension that broadcasting adds.
    example:
      <<: *line
      prints: "[[-3., -5.]]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    runtime: {openvino: 2025.4}
    outcome: error
    message: ParameterMismatch
    reason: The result has another rank than its buffer.
