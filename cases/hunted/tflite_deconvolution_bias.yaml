title: TFLite adds a scalar to a transposed convolution
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[[1]]]])
  code: tf.nn.conv2d_transpose(x, [[[[1.0], [2.0]]]], [1, 1, 1, 2], [1, 1, 1, 1], "SAME") + 10.0
  right: "[[[[11.0, 12.0]]]]"
calls: returned
ops: [conv2d_transpose, add]
steps: [load, resave, jit_compile, tflite]
expect:
  - step: tflite
    writer: 2.20..
    outcome: mismatch
    kind: ordinary
    cause: tflite_deconvolution_bias
    reason: The scalar is fused as a bias of one value, so every channel but the first reads past its end.
    example:
      <<: *line
      prints: "[[[[11., nan]]]]"
      tf: 2.22.1
      varies: true
  - step: tflite
    writer: 2.5..2.19
    outcome: error
    message: NumElements(bias)
    reason: The scalar is fused as a bias of one value, which the kernel refuses.
  - step: [load, resave]
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: [values differ, SIGFPE]
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN gives wrong matmuls and convolutions, or crashes in them.
