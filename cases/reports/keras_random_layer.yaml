title: Save a Keras model that has a random augmentation layer
links: [https://github.com/keras-team/keras/issues/19100]
model: keras_models.py:random_flip
calls:
  - inputs: {x: [[[[1], [2]]]]}
    outputs: {y: [[[[1], [2]]]]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {tf: 2.6..}
expect:
  - step: save
    tf: 2.16..
    outcome: error
    message: Failed to add concrete function
    reason: >-
      tf.saved_model.save does not track the variable in which Keras 3 keeps the layer's seed.
  - step: save
    tf: 2.7
    outcome: error
    message: Failed to add concrete function
    reason: The layer's function captures its random generator, which the saver cannot reach.
