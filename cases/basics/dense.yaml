title: A dense layer survives saving, re-saving, XLA and IREE as one chain
model: dense.py:export
calls:
  # relu(x @ kernel + bias)
  - inputs: {x: [[4, 2, 1], [-1, 6, 2]]}
    outputs: {y: [[4.5, 0], [0.5, 7.5]]}
steps:
  - save
  - load
  - resave
  - {step: jit_compile, from: resave}
  - {step: iree, from: resave}
requires: {writer: 2.0..}
expect:
  - step: iree
    tf: 2.14
    outcome: error
    message: experimental_convert_saved_model_v1
    reason: 2.14 lacks the call by which the importer reads a signature.
