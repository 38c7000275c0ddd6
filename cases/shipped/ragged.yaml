title: Sum the rows of a ragged input
model: data.py:ragged
calls:
  - inputs: {rows: {ragged: [[1, 2], [], [4]]}}
    outputs: {y: [3, 0, 4]}
steps: [load, session, resave, jit_compile]
expect:
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: Where
    reason: The sum over ragged rows uses Where, for which XLA has no kernel.
  - step: jit_compile
    tf: 2.9
    outcome: error
    message: must be a compile-time constant
    reason: XLA needs the limit of a range when it compiles.
