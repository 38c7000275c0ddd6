title: TFLite sums over the axis that a broadcast has added
model: rewrites.py:sum_of_broadcast
calls:
  - inputs: {x: [1, 4]}
    outputs: {y: [3, 12]}
ops: [broadcast_to, [reduce_sum, l2_normalize, sigmoid]]
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: tflite
    writer: 2.20..
    outcome: mismatch
    kind: ordinary
    cause: tflite_sum_of_broadcast
    reason: The converter moves the broadcast after the sum, which then runs over the wrong axis.
    example:
      inputs: x=np.float32([1, 2])
      code: tf.reduce_sum(tf.broadcast_to(x, [3, 2]), 0)
      right: "[3, 6]"
      prints: "[3., 3.]"
      tf: 2.22.1
  - step: tflite
    writer: ..2.2
    outcome: error
    message: BroadcastTo
    reason: The converter has no translation for BroadcastTo.
