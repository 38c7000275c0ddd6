title: Train with a focal loss
model: learning.py:focal
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
steps: [save, keras_load, train]
