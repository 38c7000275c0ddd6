title: oneDNN convolves a batch that was padded
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[[1]]]])
  code: tf.nn.conv2d(tf.pad(x, [[0, 1], [0, 0], [0, 0], [0, 0]]), [[[[2.0]]]], [1, 1, 1, 1], "VALID")
  right: "[[[[2.0]]], [[[0.0]]]]"
calls: returned
ops: [pad, conv2d]
steps: [load, resave, jit_compile]
# Whether oneDNN is on by default depends on the processor. `--device cpu-onednn` turns it on.
requires: {variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
expect:
  - step: [load, resave]
    tf: 2.9..
    device: cpu-onednn
    outcome: mismatch
    kind: ordinary
    cause: onednn_unpadded_batch
    reason: The pad is fused into the convolution, which pads only the height and the width.
    example:
      <<: *line
      prints: "[[[[2.]]]]"
      tf: 2.22.1
      onednn: true
  - step: [load, resave]
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: [values differ, SIGFPE]
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN gives wrong matmuls and convolutions, or crashes in them.
