title: Save a Keras model on Python 3.12
links: [https://github.com/tensorflow/tensorflow/issues/63548]
model: keras_models.py:dense
calls:
  - inputs: {x: [[3, 1], [0, 4]]}
    outputs: {y: [[5.5], [-3.5]]}
steps: [load]
requires: {python: 3.12}
