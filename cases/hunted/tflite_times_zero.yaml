title: TFLite multiplies a batch of any size by zero
model: rewrites.py:times_zero
calls:
  - inputs: {x: [[1, 2], [3, 4]]}
    outputs: {y: [[0, 0], [0, 0]]}
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: tflite
    writer: 2.22..
    outcome: mismatch
    reason: The converter folds the product into a constant, and takes the open batch size as 0.
  - step: tflite
    writer: ..2.1
    outcome: mismatch
    message: shape [1, 2]
    reason: The converter folds the product into a constant, and takes the open batch size as 1.
