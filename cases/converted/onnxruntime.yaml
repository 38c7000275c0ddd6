title: tf2onnx and ONNX Runtime change the answers of some ops in silence
model: one_op.py:export
steps: [load, onnxruntime]
requires: {tf: 2.15..}
rows:
  control:
    params: {op: multiply, dtype: int64}
    calls: {inputs: {x: [5000000000, -3], z: [2, 7]}, outputs: {y: [10000000000, -21]}}
  floordiv:
    params: {op: floordiv, dtype: int32}
    calls: {inputs: {x: [-7, 7], z: [2, 2]}, outputs: {y: [-4, 3]}}
  floormod:
    params: {op: floormod, dtype: int32}
    calls: {inputs: {x: [-7, 7], z: [2, 2]}, outputs: {y: [1, 1]}}
  scatter_nd:
    params: {op: scatter_nd, dtype: float32}
    calls: {inputs: {x: [1, 2], z: [0, 0]}, outputs: {y: [3, 0]}}
expect:
  - step: onnxruntime
    variant: {row: [floordiv, floormod]}
    outcome: mismatch
    kind: ordinary
    cause: onnx_floor_division
    reason: Integer division rounds towards zero, where TensorFlow's rounds down.
  - step: onnxruntime
    variant: {row: scatter_nd}
    outcome: mismatch
    kind: ordinary
    cause: onnx_scatter_replaces
    reason: The last update at an index replaces the others, where TensorFlow adds them.
