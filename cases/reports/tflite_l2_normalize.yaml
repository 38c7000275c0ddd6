title: TFLite normalises over all axes
links: &reports [https://github.com/tensorflow/tensorflow/issues/61968]
model: compilers.py:l2_normalize_all
calls:
  # [3, 4] / 5
  - inputs: {x: [[[2, 3]]]}
    outputs: {y: [[[0.6]], [[0.8]]]}
ops: l2_normalize
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: tflite
    writer: ..2.22
    outcome: mismatch
    kind: ordinary
    cause: tflite_l2_normalize_axis
    links: *reports
    reason: The converter fuses it into L2_NORMALIZATION, which takes the last axis alone.
    example:
      inputs: x=np.float32([[3], [4]])
      code: tf.math.l2_normalize(x)
      right: "[[0.6], [0.8]]"
      prints: "[[1.], [1.]]"
      tf: 2.22.1
