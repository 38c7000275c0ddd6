title: TFLite sums a constant along a negative axis
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[0, 0], [0, 0]])
  code: tf.reduce_sum(tf.where([True, True], [[1.0, 2.0], [3.0, 4.0]], x), -1)
  right: "[3.0, 7.0]"
calls: returned
ops: [where, reduce_sum]
steps: [load, resave, jit_compile, tflite]
expect:
  - step: tflite
    writer: 2.18..2.22
    outcome: mismatch
    kind: ordinary
    cause: tflite_folded_sum
    reason: The converter folds a sum along a negative axis wrongly.
    example:
      <<: *line
      prints: "[1., 2.]"
      tf: 2.22.1
  - step: tflite
    writer: ..2.1
    outcome: error
    message: axis >= 0
    reason: The old converter cannot fold a sum along a negative axis.
