title: TFLite transposes a matrix by unstack and concat
links: [https://github.com/tensorflow/tensorflow/issues/118180]
model: compilers.py:unstack_concat
calls:
  - inputs: {x: [[1, 2, 3], [4, 5, 6]]}
    outputs: {y: [[1, 4, 2], [5, 3, 6]]}
steps: [load, tflite]
expect:
  - step: tflite
    writer: 2.8..2.16
    outcome: mismatch
    reason: The converted model gives its input back in the same order.
