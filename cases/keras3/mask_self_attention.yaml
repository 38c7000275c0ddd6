title: Attention and pooling leave out the padding
model: masks.py:self_attention
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: [[3, 1, 8, 2, 5, 7], [4, 6, 2, 0, 0, 0], [1, 0, 0, 0, 0, 0]]}
