title: XLA squeezes the result of where
links: [https://github.com/tensorflow/tensorflow/issues/122885]
model: compilers.py:squeeze_where
calls:
  - inputs: {x: [6, 0]}
    outputs: {y: 1}
steps: [load, jit_compile]
