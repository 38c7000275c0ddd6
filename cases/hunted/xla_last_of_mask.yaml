title: XLA takes the last element that a mask lets through
model: rewrites.py:last_of_mask
calls:
  - inputs: {x: [5, 6, -7]}
    outputs: {y: 6}
ops: [boolean_mask, strided_slice]
steps: [load, jit_compile]
expect:
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: [not compilable, No registered 'Where']
    reason: XLA has no kernel for Where.
  - step: jit_compile
    tf: 2.8..
    outcome: mismatch
    reason: XLA counts a negative index from the largest size that the tensor could have.
