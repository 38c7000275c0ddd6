title: Keras loads, saves and again loads a model with a custom layer
links: [https://github.com/keras-team/keras/issues/15565]
model: keras_models.py:custom_layer
calls:
  - inputs: {x: [[1, 2]]}
    outputs: {y: [[3, 6]]}
steps:
  - load
  - keras_load
  - resave
  - jit_compile
  - {step: custom, function: keras_models.py:load_save_load}
  - {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}
requires: {tf: 2.0..2.15}
