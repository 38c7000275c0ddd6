title: XLA runs a loop whose counter steps past its bound
links: [https://github.com/tensorflow/tensorflow/issues/123067]
model: compilers.py:loop_overshoot
calls:
  - inputs: {x: 10}
    outputs: {y: 12}
ops: while_loop
steps: [load, jit_compile]
requires: {writer: 2.0..}
expect:
  - step: jit_compile
    tf: 2.16..2.22
    outcome: mismatch
    reason: XLA's optimiser removes the loop as if it ran no times.
