title: ONNX Runtime saturates a product of integers
model: ../support/one_line.py:export
params: &line
  inputs: x=np.int32([[65536, 65536, 3]])
  code: tf.reduce_prod(x, 1)
  right: "[0]"
calls: returned
ops: reduce_prod
like: 'int32'
steps: [load, onnxruntime]
requires: {tf: 2.15..}
expect:
  - step: onnxruntime
    runtime: {onnxruntime: 1.32..}
    outcome: mismatch
    kind: extreme
    cause: onnx_product_saturates
    reason: A product that overflows saturates, where TensorFlow's wraps round.
    example:
      <<: *line
      prints: "[2147483647]"
      tf: 2.22.1
      runtime: 1.32.0
