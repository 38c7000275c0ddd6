title: XLA runs a loop that writes to an empty, growing TensorArray
links: [https://github.com/tensorflow/tensorflow/issues/127528]
model: compilers.py:growing_array
calls:
  - inputs: {x: [4, 5, 6]}
    outputs: {y: [4, 5, 6]}
steps: [load, jit_compile]
expect:
  - step: jit_compile
    tf: ..2.16
    outcome: error
    message:
      - not compilable
      - Detected unsupported operations
      - greater than dynamic slice dimension
    reason: An array cannot grow under XLA.
  - step: jit_compile
    tf: 2.17..
    outcome: mismatch
    reason: An array cannot grow under XLA, which drops the writes in silence.
