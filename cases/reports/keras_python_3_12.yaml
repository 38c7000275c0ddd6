title: Save a Keras model on Python 3.12
links: [https://github.com/tensorflow/tensorflow/issues/63548]
model: keras_models.py:dense
calls:
  - inputs: {x: [[3, 1], [0, 4]]}
    outputs: {y: [[5.5], [-3.5]]}
steps: [load]
requires: {python: 3.12}
expect:
  - step: save
    tf: 2.16..2.20
    outcome: error
    message: _DictWrapper
    reason: On Python 3.12, looking into TensorFlow's wrapper for dicts raises.
