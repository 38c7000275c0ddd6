title: XLA runs a loop whose counter steps past its bound
links: &reports [https://github.com/tensorflow/tensorflow/issues/123067]
model: compilers.py:loop_overshoot
calls:
  - inputs: {x: 10}
    outputs: {y: 12}
ops: while_loop
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {writer: 2.0..}
expect:
  - step: jit_compile
    tf: 2.16..2.22
    outcome: mismatch
    kind: ordinary
    cause: xla_loop_overshoot
    links: *reports
    reason: XLA's optimiser removes the loop as if it ran no times.
    example:
      inputs: x=np.int32(5)
      code: "x + tf.while_loop(lambda i: i < 1, lambda i: [i + 2], [0])[0]"
      right: "7"
      prints: "5"
      tf: 2.22.1
