title: XLA takes the absolute value of an int8 square that has wrapped around
links: &reports [https://github.com/tensorflow/tensorflow/issues/118178]
model: compilers.py:wrapped_square
calls:
  # 144, 400 and 225 wrap to -112, -112 and -31
  - inputs: {x: [12, 7, 20, 15, 11]}
    outputs: {y: [112, 49, 112, 31, 121]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {tf: 2.6..}
expect:
  - step: jit_compile
    tf: 2.6..2.21
    outcome: mismatch
    kind: extreme
    cause: xla_wrapped_square
    links: *reports
    reason: XLA takes a square to be never negative, and drops the abs.
    example:
      inputs: x=np.int8([12, 3])
      code: tf.abs(x * x)
      right: "[112, 9]"
      prints: "[-112, 9]"
      tf: 2.19.1
  - step: load
    tf: 2.6..2.7
    outcome: error
    message: No registered 'Square' OpKernel
    reason: The graph optimiser turns x * x into Square, which has no int8 kernel.
  - step: resave
    tf: 2.6..2.7
    outcome: error
    message: No registered 'Square' OpKernel
    reason: The graph optimiser turns x * x into Square, which has no int8 kernel.
