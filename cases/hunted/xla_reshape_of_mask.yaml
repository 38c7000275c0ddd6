title: XLA reshapes the rows that a mask lets through, and infers a size
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[1, 2], [3, 4]]), keep=np.array([True, False])
  code: tf.reshape(tf.boolean_mask(x, keep), [2, -1])
  right: "[[1.0], [2.0]]"
calls: returned
ops: [boolean_mask, reshape]
steps: [load, resave, jit_compile]
expect:
  - step: jit_compile
    tf: 2.8..
    outcome: mismatch
    kind: ordinary
    cause: xla_reshape_of_mask
    reason: XLA infers the size from the rows that there were before the mask.
    example:
      <<: *line
      prints: "[[1., 2.], [1., 2.]]"
      tf: 2.22.1
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: [not compilable, No registered 'Where']
    reason: XLA has no kernel for Where.
