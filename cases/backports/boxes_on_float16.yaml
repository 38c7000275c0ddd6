title: Draw a box on an image of float16
model: edges.py:draw_on_float16
calls:
  - inputs: {image: {values: [0, 0, 0, 0, 0, 0, 0, 0, 0], shape: [1, 3, 3, 1]}}
    outputs: {y: [[1, 1, 1], [1, 0, 1], [1, 1, 1]]}
steps: [load]
requires: {tf: 2.7..}
expect:
  - step: load
    tf: [..2.7.3, 2.8.0rc0..2.8.2, 2.9.0rc0..2.9.1]
    outcome: crash
    message: half expected, got float
    reason: The kernel reads the boxes in the image's dtype.
