title: Train with a Huber loss that has its own delta
model: learning.py:huber
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
steps: [save, keras_load, train]
