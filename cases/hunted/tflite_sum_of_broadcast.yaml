title: TFLite sums over the axis that a broadcast has added
model: rewrites.py:sum_of_broadcast
calls:
  - inputs: {x: [1, 4]}
    outputs: {y: [3, 12]}
ops: [broadcast_to, reduce_sum]
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: tflite
    writer: 2.20..
    outcome: mismatch
    reason: The converter moves the broadcast after the sum, which then runs over the wrong axis.
  - step: tflite
    writer: ..2.2
    outcome: error
    message: BroadcastTo
    reason: The converter has no translation for BroadcastTo.
