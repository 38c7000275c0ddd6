title: TFLite takes the maximum with a larger tensor of zeros
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([1, 2])
  code: tf.maximum(x, tf.zeros([2, 2]))
  right: "[[1.0, 2.0], [1.0, 2.0]]"
calls: returned
ops: maximum
steps: [load, resave, jit_compile, tflite]
expect:
  - step: tflite
    writer: 2.10..
    outcome: mismatch
    kind: ordinary
    cause: tflite_maximum_loses_broadcast
    reason: The converter takes a constant whose values are all equal for a scalar, so the result lacks the dimensions that broadcasting adds.
    example:
      <<: *line
      prints: "[1., 2.]"
      tf: 2.22.1
  - step: tflite
    writer: 2.4..2.9
    outcome: error
    message: "'tfl.relu' op requires the same shape"
    reason: The converter writes the maximum as a ReLU, and then finds that the result has the wrong shape.
