title: XLA sorts NaN last in searchsorted
links: &reports [https://github.com/tensorflow/tensorflow/issues/118381]
model: compilers.py:searchsorted_nan
calls:
  - inputs: {x: [.nan, 8]}
    outputs: {y: [6, 3]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: jit_compile
    tf: 2.3..2.21
    outcome: mismatch
    kind: nonfinite
    cause: xla_searchsorted_nan
    links: *reports
    reason: XLA counts the items that the value is at least, so NaN comes first and not last.
  - step: jit_compile
    tf: ..2.2
    outcome: error
    message: [No registered 'UpperBound', "UpperBound: unsupported op"]
    reason: XLA has no kernel for UpperBound.
  - step: iree
    runtime: {iree: 2023-02}
    outcome: error
    message: illegal op still exists
    reason: The importer has no lowering for the op.
  - step: iree
    tf: 2.15..2.21
    outcome: mismatch
    message: got 0
    kind: nonfinite
    cause: xla_searchsorted_nan
    reason: The importer takes XLA's lowering, in which NaN comes first and not last.
