title: Load a .keras file that has a custom layer
links: [https://github.com/keras-team/keras/issues/19089]
model: own_layer.py:export
saves: keras
calls: {inputs: {x: [[1, 2]]}, outputs: {y: [[3, -4]]}}
requires: {tf: 2.13.., imports: own_layer.py}
expect:
  - step: keras_load
    writer: 2.13
    tf: 2.15
    outcome: error
    message: expected 1 variables, but received 0
    reason: 2.13 files the weights under `_layer_checkpoint_dependencies`, and 2.15 looks under `layers`.
  - step: keras_load
    writer: ..2.15
    tf: 2.16..
    outcome: error
    message: keras.src.engine.functional
    reason: The file names its model's class by a private module that Keras 3 does not have.
