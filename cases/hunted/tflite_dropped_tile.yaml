title: TFLite tiles a batch of any size, and subtracts another
model: rewrites.py:dropped_tile
calls:
  - inputs: {x: [[1, 2], [3, 4]], y: [[1, 1]]}
    outputs: {y: [[0, 1], [2, 3], [0, 1], [2, 3]]}
ops: [tile, subtract]
steps: [load, tflite]
expect:
  - step: tflite
    writer: [..2.1, 2.3..]
    outcome: mismatch
    reason: The converter drops the tile, as if broadcasting against the open batch size did its work.
  - step: tflite
    writer: 2.2
    outcome: error
    message: doesn't match function result type
    reason: The converter drops the tile, and then finds that the result has the wrong shape.
