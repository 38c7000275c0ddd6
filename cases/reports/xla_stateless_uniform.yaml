title: XLA draws the same stateless random numbers as a plain call
links: &reports [https://github.com/tensorflow/tensorflow/issues/121243]
model: compilers.py:stateless_uniform
calls:
  - inputs: {seed: [1, 2]}
steps: [load, resave, jit_compile]
expect:
  - step: jit_compile
    tf: ..2.22
    outcome: mismatch
    kind: intended
    cause: xla_other_random_numbers
    links: *reports
    reason: XLA draws other numbers from the same seed, as TensorFlow documents.
