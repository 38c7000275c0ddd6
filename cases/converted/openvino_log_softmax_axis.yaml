title: OpenVINO takes a log-softmax over the wrong axis
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[0], [0]])
  code: tf.nn.log_softmax(x, 0)
  right: np.log([[0.5], [0.5]])
calls: returned
ops: [[log_softmax, transpose]]
like: log_softmax
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_log_softmax_axis
    reason: The converter moves a transpose past a log-softmax as if that worked on single values. TensorFlow transposes for any axis but the last.
    example:
      <<: *line
      prints: "[[0.], [0.]]"
      tf: 2.22.1
      runtime: 2026.5.1
