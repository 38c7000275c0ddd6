title: Count NaN in a histogram
model: edges.py:histogram
calls:
  - inputs: {x: [.nan, 1.5]}
steps: [load]
requires: {tf: 2.7..}
expect:
  - step: load
    tf: [..2.7.1, 2.8.0rc0..2.8.0, 2.9.0rc0..2.9.0rc2]
    outcome: crash
    message: SIGSEGV
    reason: NaN becomes an index outside the bins.
  - step: load
    tf: [2.7.2..2.7.4, 2.8.1..2.8.4, 2.9.0..]
    outcome: error
    message: must not contain NaN
    kind: intended
    reason: The fix made the kernel refuse NaN.
