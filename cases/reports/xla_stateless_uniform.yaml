title: XLA draws the same stateless random numbers as a plain call
links: [https://github.com/tensorflow/tensorflow/issues/121243]
model: compilers.py:stateless_uniform
calls:
  - inputs: {seed: [1, 2]}
steps: [load, jit_compile]
