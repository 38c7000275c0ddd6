title: OpenVINO tiles a tensor wrongly when its batch size is open
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[[1, 2], [3, 4]]]])
  code: tf.tile(x, [2, 2, 1, 2])[1, 1]
  right: "[[1.0, 2.0, 1.0, 2.0], [3.0, 4.0, 3.0, 4.0]]"
  open_batch: true
calls: returned
ops: tile
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
expect:
  - step: openvino
    runtime: {openvino: 2026.5..}
    outcome: mismatch
    kind: ordinary
    cause: openvino_tile_of_open_batch
    reason: Some values land in the wrong places.
    example:
      <<: *line
      prints: "[[2., 2., 2., 2.], [4., 4., 4., 4.]]"
      tf: 2.22.1
      runtime: 2026.5.1
