title: Train a convolution with a batch norm and dropout
model: learning.py:batch_norm
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 3, 3, 1], low: -1, high: 1}}
steps: [save, keras_load, train]
