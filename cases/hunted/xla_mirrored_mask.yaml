title: XLA pads the rows that a mask lets through with their reflection
model: ../support/one_line.py:export
params: &line
  inputs: x=np.int32([[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]), keep=np.array([True, True, False])
  code: tf.pad(tf.boolean_mask(x, keep), [[0, 0], [1, 1]], "REFLECT")
  right: "[[2, 1, 2, 3, 4, 3], [6, 5, 6, 7, 8, 7]]"
calls: returned
ops: [boolean_mask, mirror_pad]
steps: [load, resave, jit_compile]
expect:
  - step: jit_compile
    tf: 2.16..
    outcome: mismatch
    kind: ordinary
    cause: xla_mirrored_mask
    reason: The result has as many rows as there were before the mask. On other inputs its shape is garbled, or the heap is corrupted.
    example:
      <<: *line
      prints: "[[2, 1, 2, 3, 4, 3], [6, 5, 6, 7, 8, 7], [2, 1, 2, 3, 4, 3]]"
      tf: 2.22.1
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: [not compilable, No registered 'Where']
    reason: XLA has no kernel for Where.
  - step: jit_compile
    tf: 2.10..2.15
    outcome: crash
    message: lhs_module
    reason: XLA fails a check while it compiles the pad.
