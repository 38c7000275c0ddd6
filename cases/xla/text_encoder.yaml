title: XLA compiles a loaded text encoder with a cond whose branches differ in rank
links: [https://github.com/tensorflow/tensorflow/issues/59818]
model: text_encoder.py:export
calls:
  - inputs: {tokens: {generate: uniform, shape: [3, 77], high: 50}}
  - inputs: {tokens: {generate: uniform, shape: [1, 77], high: 50}}
steps: [save, load, resave, jit_compile]
requires: {writer: 2.1..}
expect:
  - step: jit_compile
    tf: ..2.6
    outcome: error
    message: Output shapes of then and else branches do not match
    reason: XLA needs both branches of a cond to have one shape.
  - step: jit_compile
    tf: 2.7..2.10
    outcome: crash
    message: "Check failed: left_branch_shape.rank() == right_branch_shape.rank()"
    reason: The code that reconciles the branches' shapes asserts that their ranks are equal.
  - step: jit_compile
    tf: 2.11..2.22
    outcome: error
    message: [left_branch_shape.rank(), left_branch_shape.dimensions_size()]
    reason: The assertion became an error, but branches of different rank are still refused.
