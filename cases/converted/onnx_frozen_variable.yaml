title: tf2onnx freezes a variable that the model updates
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([2])
  variable: tf.Variable([7.0])
  code: v.read_value() - v.assign(x).read_value()
  right: "[5.0]"
calls: returned
ops: [assign]
steps: [load, onnxruntime]
requires: {tf: 2.15..}
expect:
  - step: onnxruntime
    outcome: mismatch
    kind: ordinary
    cause: onnx_frozen_variable
    reason: tf2onnx turns the variable into a constant and drops the update, with no error.
    example:
      <<: *line
      prints: "[0.]"
      tf: 2.22.1
      runtime: 1.32.0
