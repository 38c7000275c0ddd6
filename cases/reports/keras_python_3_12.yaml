title: Save a Keras model on Python 3.12
links: [https://github.com/tensorflow/tensorflow/issues/63548]
model: keras_models.py:dense
calls:
  - inputs: {x: [[3, 1], [0, 4]]}
    outputs: {y: [[5.5], [-3.5]]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {python: 3.12}
expect:
  - step: save
    tf: 2.16..2.20
    outcome: error
    message: _DictWrapper
    reason: On Python 3.12, looking into TensorFlow's wrapper for dicts raises.
  - step: iree
    tf: 2.15..
    outcome: error
    message: "'stablehlo.reshape' op result"
    reason: >-
      With an open batch size the module has a reshape to a shape that is not fixed, which the compiler
      refuses.
