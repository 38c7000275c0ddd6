title: A Keras model's signature keeps the name and dtype of its input
links: [https://github.com/keras-team/keras/issues/19458]
model: keras_models.py:named_embedding
steps: [{step: custom, function: keras_models.py:keeps_name_and_dtype}]
