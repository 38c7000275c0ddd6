title: OpenVINO loses the result of a cond when the batch size is open
model: ../support/one_line.py:export
params: &line
  inputs: x=-np.ones([2, 2, 1, 2], np.float32), t=np.float32([1])
  code: 'tf.nn.max_pool2d(tf.cond(t[0] > 0, lambda: x, lambda: x), 2, 2, "SAME")'
  right: -np.ones([2, 1, 1, 2])
  open_batch: true
calls: returned
ops: [cond, [max_pool2d, depthwise_conv2d, expand_dims, pad, realdiv]]
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    runtime: {openvino: 2025.4..}
    outcome: mismatch
    kind: ordinary
    cause: openvino_branch_passes_input
    reason: The next op reads memory that nothing has written.
    example:
      <<: *line
      prints: "[[[[1.1714554e+01, 4.5802842e-41]]], [[[0.0000000e+00, 4.5802842e-41]]]]"
      tf: 2.22.1
      runtime: 2026.5.1
      varies: true
