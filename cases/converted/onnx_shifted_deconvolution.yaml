title: A transposed convolution is cropped at the wrong end in ONNX Runtime when its input has an open size
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[[1], [2]]]])
  code: tf.nn.conv2d_transpose(tf.transpose(x, [1, 0, 2, 3]), [[[[1.0]], [[2.0]], [[4.0]]]], [1, 1, 4, 1], 2, "SAME")
  right: "[[[[1.0], [2.0], [6.0], [4.0]]]]"
  open_batch: true
calls: returned
ops: [transpose, conv2d_transpose]
steps: [load, onnxruntime]
requires: {tf: 2.15..}
expect:
  - step: onnxruntime
    outcome: mismatch
    kind: ordinary
    cause: onnx_shifted_deconvolution
    reason: The padding of SAME is taken from the start, where TensorFlow takes it from the end.
    example:
      <<: *line
      prints: "[[[[2.], [6.], [4.], [8.]]]]"
      tf: 2.22.1
      runtime: 1.32.0
