title: TFLite slices the result of a cond in which one branch has an open batch size
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[1, 2], [3, 4]]), n=np.float32(1)
  code: 'tf.cond(n > 0, lambda: tf.reshape(x * 2, [2, 2]), lambda: x)[..., :1, 1:]'
  right: "[[4.0]]"
  open_batch: true
calls: returned
ops: [cond, [strided_slice, add, subtract, unstack, minimum, maximum, negative]]
steps: [load, resave, jit_compile, tflite]
expect:
  - step: tflite
    writer: 2.6..
    outcome: mismatch
    kind: ordinary
    cause: tflite_rank_of_cond
    reason: The converter loses the rank of the cond's result. It then slices the wrong axes after an ellipsis, and drops a sum with zeros that would add a dimension.
    example:
      <<: *line
      prints: "[[2.], [6.]]"
      tf: 2.22.1
  - step: tflite
    writer: ..2.1
    outcome: error
    message: StatelessIf
    reason: The old converter has no translation for a cond.
  - step: tflite
    writer: 2.5
    outcome: error
    message: "'tf.StridedSlice' op is neither"
    reason: The converter has no translation for an ellipsis in a slice whose rank it does not know.
