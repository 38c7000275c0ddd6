title: Save a Keras model that has a random augmentation layer
links: [https://github.com/keras-team/keras/issues/19100]
model: keras_models.py:random_flip
calls:
  - inputs: {x: [[[[1], [2]]]]}
    outputs: {y: [[[[1], [2]]]]}
steps: [load]
requires: {tf: 2.6..}
