title: XLA compiles Stable Diffusion's real text encoder after loading
links: [https://github.com/tensorflow/tensorflow/issues/59818]
model: models.py:text_encoder
written_by:
  tf: 2.10.0
  packages: [keras-cv==0.3.5, tensorflow-datasets==4.7.0, regex]
  as_of: 2023-01-15
calls: {inputs: {tokens: {generate: uniform, shape: [1, 77], high: 49408}}}
steps: [load, jit_compile]
requires: {tf: 2.10..}
expect:
  - step: jit_compile
    tf: 2.10
    outcome: crash
    message: "Check failed: left_branch_shape.rank() == right_branch_shape.rank()"
    reason: The code that reconciles the branches' shapes asserts that their ranks are equal.
  - step: jit_compile
    tf: 2.11..2.22
    outcome: error
    message: [left_branch_shape.rank(), left_branch_shape.dimensions_size()]
    reason: The assertion became an error, but branches of different rank are still refused.
