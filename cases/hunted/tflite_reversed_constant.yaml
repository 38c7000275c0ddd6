title: TFLite reverses the last axis of a constant
model: rewrites.py:reversed_constant
calls:
  - inputs: {x: [1, 2]}
    outputs: {y: [-2, 6]}
ops: [where, reverse]
steps: [load, tflite]
requires: {writer: 2.0..}
expect:
  - step: tflite
    writer: 2.18..
    outcome: mismatch
    reason: The converter folds the reverse of a constant, and ignores a negative axis.
  - step: tflite
    tf: ..2.2
    outcome: error
    message: REVERSE_V2
    reason: The interpreter's kernel takes no negative axis.
