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
    kind: ordinary
    cause: tflite_times_zero
    reason: The converter folds the product into a constant, and takes the open batch size as 0.
    example:
      inputs: x=np.float32([[1, 2], [3, 4]])
      code: tf.abs(x * 0.0)
      right: "[[0, 0], [0, 0]]"
      prints: "[] of shape (0, 2)"
      tf: 2.22.1
      open_batch: true
  - step: tflite
    writer: ..2.1
    outcome: mismatch
    message: shape [1, 2]
    kind: ordinary
    cause: tflite_times_zero
    reason: The converter folds the product into a constant, and takes the open batch size as 1.
