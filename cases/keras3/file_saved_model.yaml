title: Export dense layers as a SavedModel
model: files.py:saved_model
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
steps: [save, load]
