title: TFLite transposes a matrix by unstack and concat
links: [https://github.com/tensorflow/tensorflow/issues/118180]
model: compilers.py:unstack_concat
calls:
  - inputs: {x: [[1, 2, 3], [4, 5, 6]]}
    outputs: {y: [[1, 4, 2], [5, 3, 6]]}
ops: unstack_concat
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: tflite
    writer: 2.6..2.21
    outcome: mismatch
    reason: The converter turns the unstack and concat into a reshape, which moves nothing.
  - step: tflite
    writer: ..2.1
    outcome: error
    message: start_indices_size
    reason: The old converter aborts on a slice that adds a dimension.
