title: XLA broadcasts the one element that a mask lets through
model: rewrites.py:broadcast_of_mask
calls:
  - inputs: {x: [5, -7]}
    outputs: {y: [6, 7]}
ops: [boolean_mask, [add, multiply, minimum, greater_equal, broadcast_to, where, pow]]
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
    cause: xla_broadcast_of_mask
    reason: XLA does not broadcast a dimension whose size is 1 only at run time.
    example:
      inputs: x=np.float32([5, -1])
      code: tf.boolean_mask(x, x > 0) + tf.constant([1.0, 2.0])
      right: "[6, 7]"
      prints: "[6.]"
      tf: 2.22.1
  - step: iree
    outcome: error
    message: ["'tf.Where' op", remained live after conversion, stablehlo.dynamic_reshape]
    reason: IREE cannot take a tensor whose size depends on the data.
