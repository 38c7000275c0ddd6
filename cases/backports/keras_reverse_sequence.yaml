title: Build a Keras model that calls tf.reverse_sequence on its input
links: [https://github.com/tensorflow/tensorflow/pull/45534]
model: python_api.py:reverse_sequence
calls: {inputs: {x: [[1, 2, 3]]}, outputs: {y: [[2, 1, 3]]}}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {tf: 2.0..2.15}  # Keras 3 takes no TensorFlow function outside a layer
expect:
  - step: save
    tf: 2.4.0..2.4.3
    outcome: error
    message: Cannot convert a symbolic Keras input/output to a numpy array
    reason: The function does not dispatch on Keras's symbolic tensors.
  - step: iree
    runtime: {iree: 2023-02}
    outcome: error
    message: illegal op still exists
    reason: The importer has no lowering for the op.
