title: A Keras model's signature keeps the name and dtype of its input
links: &reports [https://github.com/keras-team/keras/issues/19458]
model: keras_models.py:named_embedding
steps: [{step: custom, function: keras_models.py:keeps_name_and_dtype}]
expect:
  - step: custom
    tf: 2.16..
    outcome: mismatch
    message: the int32 input 'ids' became
    kind: other
    cause: keras_renames_inputs
    links: *reports
    reason: Keras 3's default signature calls every input 'inputs'. On 2.16 it is float32 too.
