title: oneDNN adds a constant of a higher rank to a matrix product
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[1, 2], [3, 4]])
  code: tf.matmul(x, [[1.0], [2.0]]) + [[[3.0]]]
  right: "[[[8.0], [14.0]]]"
calls: returned
ops: [matmul, add]
steps: [load, resave, jit_compile]
# Whether oneDNN is on by default depends on the processor. `--device cpu-onednn` turns it on.
requires: {variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
expect:
  - step: [load, resave]
    tf: 2.11..
    device: cpu-onednn
    outcome: mismatch
    message: shape [2, 1]
    kind: ordinary
    cause: onednn_matmul_loses_rank
    reason: The sum is fused into the product as a bias, so the result lacks the dimension that broadcasting adds.
    example:
      <<: *line
      prints: "[[ 8.], [14.]]"
      tf: 2.22.1
      onednn: true
