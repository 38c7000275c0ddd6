title: Keras loads, saves and again loads a model with a custom layer
links: [https://github.com/keras-team/keras/issues/15565]
model: keras_models.py:custom_layer
calls:
  - inputs: {x: [[1, 2]]}
    outputs: {y: [[3, 6]]}
steps: [keras_load, {step: custom, function: keras_models.py:load_save_load}]
requires: {tf: 2.0..2.15}
