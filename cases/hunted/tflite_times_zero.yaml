title: TFLite multiplies a batch of any size by zero
model: rewrites.py:times_zero
calls:
  - inputs: {x: [[1, 2], [3, 4]]}
    outputs: {y: [[0, 0], [0, 0]]}
steps: [load, tflite]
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
