title: Convert a Keras model that tf.saved_model.save wrote to TFLite
links: [https://github.com/tensorflow/tensorflow/issues/63987]
model: keras_models.py:dense_default_signature
steps: [load, tflite]
