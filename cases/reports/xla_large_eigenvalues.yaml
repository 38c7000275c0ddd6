title: XLA finds the eigenvalues of a matrix whose squares overflow
links: &reports [https://github.com/tensorflow/tensorflow/issues/120238]
model: compilers.py:large_eigenvalues
calls:
  # Neither eigenvalue is zero, since rounding at this size would leave about 1e12 in its place.
  - inputs: {x: [[5e19, 3e19], [3e19, 5e19]]}
    outputs: {y: [2e19, 8e19]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: jit_compile
    tf: 2.3..2.21
    outcome: mismatch
    kind: extreme
    cause: xla_jacobi_overflows
    links: *reports
    reason: The squares overflow, and XLA returns the diagonal as it was.
  - step: jit_compile
    tf: ..2.1
    outcome: flaky
    message: values differ
    kind: extreme
    cause: xla_jacobi_overflows
    reason: On an Intel Xeon, XLA returns the diagonal as it was. On an AMD EPYC these releases are right.
  - step: iree
    runtime: {iree: 2023-02}
    outcome: error
    message: illegal op still exists
    reason: The importer has no lowering for the op.
  - step: iree
    tf: 2.15..
    outcome: error
    message: stablehlo.custom_call
    reason: TensorFlow emits the op as a custom call, which IREE does not know.
