title: XLA finds the eigenvalues of a matrix whose squares overflow
links: [https://github.com/tensorflow/tensorflow/issues/120238]
model: compilers.py:large_eigenvalues
calls:
  - inputs: {x: [[3e19, 3e19], [3e19, 3e19]]}
    outputs: {y: [0, 6e19]}
steps: [load, jit_compile]
expect:
  - step: jit_compile
    tf: ..2.21
    outcome: mismatch
    reason: The squares overflow, and XLA returns the diagonal as it was.
