title: XLA sorts NaN last in searchsorted
links: [https://github.com/tensorflow/tensorflow/issues/118381]
model: compilers.py:searchsorted_nan
calls:
  - inputs: {x: [.nan, 8]}
    outputs: {y: [6, 3]}
steps: [load, jit_compile]
expect:
  - step: jit_compile
    tf: 2.3..2.21
    outcome: mismatch
    reason: XLA counts the items that the value is at least, so NaN comes first and not last.
  - step: jit_compile
    tf: ..2.2
    outcome: error
    message: No registered 'UpperBound'
    reason: XLA has no kernel for UpperBound.
