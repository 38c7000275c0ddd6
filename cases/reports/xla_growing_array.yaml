title: XLA runs a loop that writes to an empty, growing TensorArray
links: [https://github.com/tensorflow/tensorflow/issues/127528]
model: compilers.py:growing_array
calls:
  - inputs: {x: [4, 5, 6]}
    outputs: {y: [4, 5, 6]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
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
    kind: ordinary
    cause: xla_growing_array
    reason: An array cannot grow under XLA, which drops the writes in silence.
  - step: iree
    outcome: error
    message: [tf.TensorList, "'mhlo.while' op operand"]
    reason: The importer cannot turn the list that the loop carries into a tensor.
