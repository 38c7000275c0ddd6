title: XLA broadcasts the one element that a mask lets through
model: rewrites.py:broadcast_of_mask
calls:
  - inputs: {x: [5, -7]}
    outputs: {y: [6, 7]}
ops: [boolean_mask, [add, minimum, greater_equal, broadcast_to]]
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
    reason: XLA does not broadcast a dimension whose size is 1 only at run time.
