title: OpenVINO drops a reshape between a sum over one value and a subtraction
model: ../support/one_line.py:export
params: &line
  inputs: x=np.int32([[[1, 2]], [[3, 4]]]), y=np.zeros([1, 2, 2], np.int32)
  code: y - tf.reshape(tf.reduce_sum(x, 1, True) + 0, [1, 2, 2])
  right: "[[[-1, -2], [-3, -4]]]"
calls: returned
ops: [reduce_sum, add, reshape, subtract]
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    outcome: mismatch
    kind: ordinary
    cause: openvino_reshaped_sum
    reason: The subtraction broadcasts the tensor in its old shape.
    example:
      <<: *line
      prints: "[[[-1, -2], [ 0, 0]]]"
      tf: 2.22.1
      runtime: 2026.5.1
