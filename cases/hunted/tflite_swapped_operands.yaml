title: TFLite subtracts a transposed tensor from a constant, or divides the constant by it
model: rewrites.py:swapped_operands
rows:
  subtract:
    params: {op: subtract}
    calls:
      - inputs: {x: [[1, 2], [3, 4]]}
        outputs: {y: [[5, 3], [4, 2]]}
  divide:
    params: {op: divide}
    calls:
      - inputs: {x: [[1, 2], [3, 4]]}
        outputs: {y: [[6, 2], [3, 1.5]]}
# The converter itself transposes around a softmax over any axis but the last.
ops: [[transpose, softmax, log_softmax, softmax_gradient, matmul], [subtract, realdiv, reciprocal, negative, add, multiply, tanh]]
like: subtract|realdiv|reciprocal|negative
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: tflite
    writer: 2.17..
    outcome: mismatch
    kind: ordinary
    cause: tflite_swapped_operands
    reason: The converter moves the transpose after the arithmetic, and swaps the operands.
    example:
      inputs: x=np.float32([[1, 2], [3, 4]])
      code: tf.subtract(6.0, tf.transpose(x))
      right: "[[5, 3], [4, 2]]"
      prints: "[[-5., -3.], [-4., -2.]]"
      tf: 2.22.1
