title: TFLite converts a matmul of a broadcast sum
links: [https://github.com/tensorflow/tensorflow/issues/124013]
model: compilers.py:scalar_into_matmul
calls:
  # [31, 32] @ [[31, 41], [51, 61]] + [11, 21]
  - inputs: {x: [[6, 7], [8, 9]]}
    outputs: {y: [[2604, 3244]]}
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: tflite
    writer: 2.5..
    outcome: error
    message: ConverterError
    reason: The converter folds the addition into the matmul, which is then given a scalar.
