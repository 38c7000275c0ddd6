title: OpenVINO gives a negative softplus
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([-20])
  code: tf.nn.softplus(x)
  right: np.log1p(np.exp([-20.0]))
calls: returned
ops: softplus
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: extreme
    cause: openvino_negative_softplus
    reason: For a negative input the error grows with its size, so the result can be below zero, and its logarithm NaN.
    example:
      <<: *line
      prints: "[-1.9073486e-06]"
      tf: 2.22.1
      runtime: 2026.5.1
