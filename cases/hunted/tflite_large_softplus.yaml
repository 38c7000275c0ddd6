title: TFLite takes the softplus of a large number
model: rewrites.py:large_softplus
calls:
  # log(1 + exp(x)) is x to within exp(-x).
  - inputs: {x: [100, 120]}
    outputs: {y: [100, 120]}
ops: softplus
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: tflite
    writer: 2.2..
    outcome: mismatch
    kind: ordinary
    cause: tflite_softplus_overflows
    reason: The converter writes log(exp(x) + 1), and the exponential overflows above 88.7.
    example:
      inputs: x=np.float32([100, 1])
      code: tf.nn.softplus(x)
      right: "[100, 1.3132617]"
      prints: "[ inf, 1.3132616]"
      tf: 2.22.1
  - step: tflite
    writer: ..2.1
    outcome: error
    message: "custom implementations: Softplus"
    reason: The converter has no translation for Softplus.
