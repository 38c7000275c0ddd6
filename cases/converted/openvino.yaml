title: OpenVINO changes the answers of some ops in silence, in float32 too
model: one_op.py:export
steps: [load, openvino]
openvino: {precision: f32}
requires: {tf: 2.15..}
rows:
  control:
    params: {op: multiply, dtype: int64}
    calls: {inputs: {x: [5, -3], z: [2, 7]}, outputs: {y: [10, -21]}}
  int64:
    params: {op: multiply, dtype: int64}
    calls: {inputs: {x: [5000000000, -3], z: [2, 7]}, outputs: {y: [10000000000, -21]}}
  float64:
    params: {op: add, dtype: float64}
    calls: {inputs: {x: [1, 2], z: [0.00000002, 1]}, outputs: {y: [1.00000002, 3]}}
  uint8:
    params: {op: add, dtype: uint8}
    calls: {inputs: {x: [200, 1], z: [100, 2]}, outputs: {y: [44, 3]}}
  scatter_nd:
    params: {op: scatter_nd, dtype: float32}
    calls: {inputs: {x: [1, 2], z: [0, 0]}, outputs: {y: [3, 0]}}
expect:
  - step: openvino
    variant: {row: [int64, float64]}
    outcome: mismatch
    kind: extreme
    cause: openvino_narrows_64_bits
    reason: The CPU computes 64-bit types in 32 bits, and gives the results their old types.
  - step: openvino
    variant: {row: uint8}
    outcome: mismatch
    kind: extreme
    cause: openvino_saturates
    reason: A sum saturates, where TensorFlow's wraps round.
  - step: openvino
    variant: {row: scatter_nd}
    outcome: mismatch
    kind: ordinary
    cause: openvino_scatter_replaces
    reason: The last update at an index replaces the others, where TensorFlow adds them.
