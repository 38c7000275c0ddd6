title: TFLite reverses the last axis of a constant
model: rewrites.py:reversed_constant
calls:
  - inputs: {x: [1, 2]}
    outputs: {y: [-2, 6]}
ops: [where, reverse]
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {writer: 2.0..}
expect:
  - step: tflite
    writer: 2.18..
    outcome: mismatch
    kind: ordinary
    cause: tflite_reversed_constant
    reason: The converter folds the reverse of a constant, and ignores a negative axis.
    example:
      inputs: x=np.float32([0, 0])
      code: tf.reverse(tf.where([True], [6.0, -2.0], x), [-1])
      right: "[-2, 6]"
      prints: "[ 6., -2.]"
      tf: 2.22.1
  - step: tflite
    tf: ..2.2
    outcome: error
    message: REVERSE_V2
    reason: The interpreter's kernel takes no negative axis.
