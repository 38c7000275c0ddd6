title: TFLite adds a constant of a higher rank to a depthwise convolution
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[[1]]]])
  code: tf.nn.depthwise_conv2d(x, [[[[1.0, 2.0]]]], [1, 1, 1, 1], "VALID") + [[[[[10.0, 20.0]]]]]
  right: "[[[[[11.0, 22.0]]]]]"
calls: returned
ops: [depthwise_conv2d, add]
steps: [load, resave, jit_compile, tflite]
expect:
  - step: tflite
    writer: [..2.1, 2.13..]
    outcome: mismatch
    kind: ordinary
    cause: tflite_bias_loses_rank
    reason: The sum is fused into the convolution as a bias, so the result lacks the dimension that broadcasting adds.
    example:
      <<: *line
      prints: "[[[[11., 22.]]]]"
      tf: 2.22.1
  - step: tflite
    writer: 2.8..2.9
    outcome: error
    message: "'tfl.reshape' op operand"
    reason: The converter gives a reshape of its own a shape of the wrong type.
  - step: [load, resave]
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: [values differ, SIGFPE]
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN gives wrong matmuls and convolutions, or crashes in them.
