title: TFLite tiles a batch of any size, and subtracts another
model: rewrites.py:dropped_tile
calls:
  - inputs: {x: [[1, 2], [3, 4]], y: [[1, 1]]}
    outputs: {y: [[0, 1], [2, 3], [0, 1], [2, 3]]}
ops: [tile, [subtract, multiply, realdiv, square, batch_norm]]
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: tflite
    writer: [..2.1, 2.3..]
    outcome: mismatch
    kind: ordinary
    cause: tflite_dropped_tile
    reason: The converter drops the tile, as if broadcasting against the open batch size did its work.
    example:
      inputs: x=np.float32([[1, 2]]), y=np.float32([[10, 20]])
      code: tf.tile(x, [2, 1]) - y
      right: "[[-9, -18], [-9, -18]]"
      prints: "[[ -9., -18.]]"
      tf: 2.22.1
      open_batch: true
  - step: tflite
    writer: 2.2
    outcome: error
    message: doesn't match function result type
    reason: The converter drops the tile, and then finds that the result has the wrong shape.
  - step: iree
    outcome: error
    message: ["'tf.Tile' op", Dialect `tensor' not found]
    reason: The importer cannot tile a batch whose size is open.
