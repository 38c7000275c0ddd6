title: Sum the rows of a ragged input
model: data.py:ragged
calls:
  - inputs: {rows: {ragged: [[1, 2], [], [4]]}}
    outputs: {y: [3, 0, 4]}
steps: [load, session, resave, jit_compile]
expect:
  - step: jit_compile
    tf: ..2.4
    outcome: error
    message: boolean_mask/Where
    reason: The sum over ragged rows uses Where, for which XLA has no kernel.
