title: Rescale and resize an image
model: preprocessing.py:resizing
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 3, 3, 1], low: -1, high: 1}}
