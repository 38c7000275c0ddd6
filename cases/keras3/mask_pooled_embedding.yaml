title: Pooling leaves out the padding after a dense layer
model: masks.py:pooled_embedding
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: [[3, 1, 8, 2, 5, 7], [4, 6, 2, 0, 0, 0], [1, 0, 0, 0, 0, 0]]}
