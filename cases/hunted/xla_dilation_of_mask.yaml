title: XLA convolves the images that a mask lets through, with a dilation
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[[1]], [[2]]], [[[3]], [[4]]]]), keep=np.array([True, False])
  code: tf.nn.depthwise_conv2d(tf.boolean_mask(x, keep), [[[[2.0]]]], [1, 1, 1, 1], "VALID", dilations=[2, 1])
  right: "[[[[2.0]], [[4.0]]]]"
calls: returned
ops: [boolean_mask, depthwise_conv2d]
steps: [load, resave, jit_compile]
expect:
  - step: jit_compile
    tf: 2.16..
    outcome: mismatch
    kind: ordinary
    cause: xla_dilation_of_mask
    reason: The `BatchToSpaceND` that ends a dilated convolution puts the open size on the wrong axis.
    example:
      <<: *line
      prints: "[[[[2.]]], [[[4.]]]]"
      tf: 2.22.1
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: [not compilable, No registered 'Where']
    reason: XLA has no kernel for Where.
  - step: jit_compile
    tf: 2.8..2.10
    outcome: error
    message: dynamic dimension is decomposed
    reason: XLA cannot tell which axis of a reshape has the open size.
  - step: jit_compile
    tf: 2.11..2.15
    outcome: crash
    message: dynamic_size != nullptr
    reason: XLA fails a check while it follows the open dimension.
  - step: [load, resave]
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: [values differ, SIGFPE]
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN gives wrong matmuls and convolutions, or crashes in them.
