title: XLA squeezes the result of where
links: &reports [https://github.com/tensorflow/tensorflow/issues/122885]
model: compilers.py:squeeze_where
calls:
  - inputs: {x: [6, 0]}
    outputs: {y: 1}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: [not compilable, No registered 'Where']
    reason: XLA has no kernel for Where.
  - step: jit_compile
    tf: 2.8..2.21
    outcome: error
    message: does not support bounded dynamic dimensions
    reason: XLA cannot squeeze a dimension whose size is known only at run time.
  - step: jit_compile
    tf: 2.22..
    outcome: mismatch
    kind: ordinary
    cause: xla_squeeze_where
    links: *reports
    reason: XLA does not squeeze a dimension whose size is known only at run time.
    example:
      inputs: x=np.int32([6, 0])
      code: tf.squeeze(tf.where(x != 6))
      right: "1"
      prints: "[1]"
      tf: 2.22.1
  - step: iree
    outcome: error
    message: [must be ranked tensor, remained live after conversion, Dialect `tensor' not found]
    reason: IREE cannot take a tensor whose size depends on the data.
