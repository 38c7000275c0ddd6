title: Draw truncated normal numbers in a shape that is given as int64
model: edges.py:int64_shape
calls:
  - inputs: {bias: 1}
    outputs: {y: 4}
steps: [load]
requires: {tf: 2.7..}
expect:
  - step: load
    tf: [..2.7.3, 2.8.0rc0..2.8.2, 2.9.0rc0..2.9.1]
    outcome: crash
    message: int32 expected, got int64
    reason: The kernel reads the shape as int32.
