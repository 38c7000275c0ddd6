title: OpenVINO misplaces an axis when a transpose follows a gather of one index
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[1, 2, 3]], [[4, 5, 6]]])
  code: tf.transpose(tf.abs(tf.gather(x, [0], axis=1)), [1, 2, 0])
  right: "[[[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]]]"
calls: returned
ops: [gather, [abs, add, cast, subtract, less], transpose]
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_transposed_gather
    reason: The axis of size one lands in the wrong place.
    example:
      <<: *line
      prints: "[[[1.], [4.]], [[2.], [5.]], [[3.], [6.]]]"
      tf: 2.22.1
      runtime: 2026.5.1
