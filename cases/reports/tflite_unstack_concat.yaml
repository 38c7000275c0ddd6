title: TFLite transposes a matrix by unstack and concat
links: &reports [https://github.com/tensorflow/tensorflow/issues/118180]
model: compilers.py:unstack_concat
calls:
  - inputs: {x: [[1, 2, 3], [4, 5, 6]]}
    outputs: {y: [[1, 4, 2], [5, 3, 6]]}
ops: unstack_concat
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: tflite
    writer: 2.6..2.21
    outcome: mismatch
    kind: ordinary
    cause: tflite_unstack_concat
    links: *reports
    reason: The converter turns the unstack and concat into a reshape, which moves nothing.
    example:
      inputs: x=np.float32([[[1, 2], [3, 4]]])
      code: tf.concat(tf.unstack(x, axis=2), 1)
      right: "[[1, 3, 2, 4]]"
      prints: "[[1., 2., 3., 4.]]"
      tf: 2.19.1
  - step: tflite
    writer: ..2.1
    outcome: error
    message: start_indices_size
    reason: The old converter aborts on a slice that adds a dimension.
