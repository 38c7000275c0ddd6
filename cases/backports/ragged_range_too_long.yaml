title: Ask for a ragged range with more items than an int64 can count
model: edges.py:long_ranges
calls:
  - inputs: {limits: [1e+20]}
steps: [load]
requires: {tf: 2.7..}
expect:
  - step: load
    tf: [..2.7.3, 2.8.0rc0..2.8.2, 2.9.0rc0..2.9.1]
    outcome: crash
    message: Expected shape dimensions to be non-negative
    reason: The number of items overflows.
  - step: load
    tf: [2.7.4, 2.8.3..2.8.4, 2.9.2..]
    outcome: error
    message: Requires ((limit - start) / delta)
    kind: intended
    reason: The fix made the kernel refuse such a range.
