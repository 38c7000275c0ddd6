title: tf2onnx loses a dimension when it moves a transpose past a constant of a higher rank
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[[1], [2]]], [[[3], [4]]]])
  code: tf.nn.elu(tf.transpose(x, [0, 2, 1, 3])) - [[[[[1.0]]]]]
  right: "[[[[[0.0]], [[1.0]]], [[[2.0]], [[3.0]]]]]"
  open_batch: true
calls: returned
ops: [[avg_pool2d, transpose], [subtract, realdiv, elu]]
like: '\[\[\[\[\['
steps: [load, onnxruntime]
requires: {tf: 2.15..}
expect:
  - step: onnxruntime
    outcome: mismatch
    kind: ordinary
    cause: onnx_transpose_loses_rank
    reason: The result lacks the dimension that broadcasting adds.
    example:
      <<: *line
      prints: "[[[[0.]], [[1.]]], [[[2.]], [[3.]]]]"
      tf: 2.22.1
      runtime: 1.32.0
