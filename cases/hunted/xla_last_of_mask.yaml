title: XLA takes the last element that a mask lets through
model: rewrites.py:last_of_mask
calls:
  - inputs: {x: [5, 6, -7]}
    outputs: {y: 6}
ops: [boolean_mask, strided_slice]
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: [not compilable, No registered 'Where']
    reason: XLA has no kernel for Where.
  - step: jit_compile
    tf: 2.8..
    outcome: mismatch
    kind: ordinary
    cause: xla_last_of_mask
    reason: XLA counts a negative index from the largest size that the tensor could have.
    example:
      inputs: x=np.float32([1, 2, -3])
      code: tf.boolean_mask(x, x > 0)[-1]
      right: "2"
      prints: "1."
      tf: 2.22.1
  - step: iree
    outcome: error
    message: ["'tf.Where' op", remained live after conversion, Dialect `tensor' not found]
    reason: IREE cannot take a tensor whose size depends on the data.
