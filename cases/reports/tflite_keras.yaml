title: Convert a Keras model that tf.saved_model.save wrote to TFLite
links: [https://github.com/tensorflow/tensorflow/issues/63987]
model: keras_models.py:dense_default_signature
steps: [load, tflite]
requires: {writer: 2.0..}
expect:
  - step: tflite
    writer: 2.16..2.17
    outcome: crash
    message: Failed to infer result type
    reason: >-
      The converter does not find Keras 3's weights in a model that tf.saved_model.save wrote.
  - step: tflite
    writer: 2.18..2.19
    outcome: error
    reason: >-
      The converter does not find Keras 3's weights in a model that tf.saved_model.save wrote.
  - step: tflite
    writer: 2.20..
    outcome: mismatch
    reason: The converter misses Keras 3's weights, and leaves reads of variables that nothing sets.
