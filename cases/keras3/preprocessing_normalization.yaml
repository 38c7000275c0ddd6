title: Normalization keeps what it has adapted to
model: preprocessing.py:normalization
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
