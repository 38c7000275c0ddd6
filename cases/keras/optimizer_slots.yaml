title: Load a Keras model that was saved with its Adam optimizer
links:
  - https://github.com/tensorflow/tensorflow/issues/52370
  - https://github.com/tensorflow/tensorflow/issues/70196
model: optimizer_slots.py:export
calls:
  # 2 * x[0] - x[1] + 0.5
  - inputs: {x: [[3, 1], [0, 4]]}
    outputs: {y: [[5.5], [-3.5]]}
steps: [save, load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: load
    tf: [2.6, 2.16..]
    writer: ..2.10
    outcome: error
    message: no attribute 'add_slot'
    reason: The loader restores slots through Keras 2's old optimizer class, which is not registered.
  - step: iree
    tf: 2.15..
    outcome: error
    message: "'stablehlo.reshape' op result"
    reason: >-
      With an open batch size the module has a reshape to a shape that is not fixed, which the compiler
      refuses.
  - step: load
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: values differ
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN drops the bias of a fused matmul. Other processors were not measured.
    example:
      inputs: x=np.float32([[3, 1]]), w=np.float32([[2], [-1]]), b=np.float32([0.5])
      code: tf.nn.bias_add(tf.matmul(x, w), b)
      right: "[[5.5]]"
      prints: "[[5.]]"
      tf: 2.5.3
      onednn: true
      processor: AMD EPYC
  - step: resave
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: values differ
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN drops the bias of a fused matmul. Other processors were not measured.
