title: The loss leaves out the padding after an embedding
model: masks.py:loss_after_embedding
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: [[3, 1, 8, 2, 5, 7], [4, 6, 2, 0, 0, 0], [1, 0, 0, 0, 0, 0]]}
steps: [save, keras_load, train]
