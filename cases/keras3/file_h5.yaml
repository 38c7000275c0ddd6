title: Save dense layers as an .h5 file
model: files.py:dense
saves: h5
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
