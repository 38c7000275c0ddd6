title: XLA resizes an image from 4×4 to 12×12 bilinearly
links:
  - https://github.com/tensorflow/tensorflow/issues/46447
  - https://github.com/tensorflow/tensorflow/issues/118344
model: compilers.py:bilinear_resize
calls:
  - inputs: {x: [[0, 3, 6, 9], [12, 15, 18, 21], [24, 27, 30, 33], [36, 39, 42, 45]]}
steps: [load, jit_compile]
