title: TFLite reads a tensor again after it has subtracted from a reshaped copy
model: ../support/one_line.py:export
params: &line
  inputs: x=np.int32([[1, 2], [3, 4]])
  code: '(lambda y: tf.concat([tf.reshape(tf.transpose(y), [-1]), tf.reshape(y, [-1]) - [10, 20, 30, 40]], 0))(x * 2 - 1)'
  right: "[1, 5, 3, 7, -9, -17, -25, -33]"
calls: returned
ops: [[multiply, subtract, squared_difference], transpose, reshape]
steps: [load, resave, jit_compile, tflite]
expect:
  - step: tflite
    tf: 2.14..2.22
    outcome: mismatch
    kind: ordinary
    cause: tflite_overwritten_tensor
    reason: The interpreter lets the reshape share the memory of its input, and then subtracts in place while another op has yet to read that input.
    example:
      <<: *line
      prints: "[ -9, -25, -17, -33, -9, -17, -25, -33]"
      tf: 2.22.1
  - step: tflite
    writer: ..2.1
    outcome: error
    message: Dimensions must match
    reason: The old converter fails a check on the shapes of the subtraction.
