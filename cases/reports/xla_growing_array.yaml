title: XLA runs a loop that writes to an empty, growing TensorArray
links: [https://github.com/tensorflow/tensorflow/issues/127528]
model: compilers.py:growing_array
calls:
  - inputs: {x: [4, 5, 6]}
    outputs: {y: [4, 5, 6]}
steps: [load, jit_compile]
