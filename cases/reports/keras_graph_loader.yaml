title: Serve a Keras model that tf.saved_model.save wrote, through the graph loader
links: [https://github.com/keras-team/keras/issues/19274]
model: keras_models.py:dense_default_signature
steps: [load, session]
