title: Compile a Keras model that tf.saved_model.save wrote for a fixed batch size
model: fixed_batch.py:export
calls: {inputs: {x: [[3, 1]]}, outputs: {y: [[5]]}}
requires: {writer: 2.0..}
expect:
  - step: iree
    writer: 2.16..
    outcome: mismatch
    message: got 0.0
    kind: ordinary
    cause: iree_misses_keras_weights
    reason: The importer misses Keras 3's weights, and takes them as zero. It finds those of `model.export`.
  - step: iree
    tf: 2.14
    outcome: error
    message: experimental_convert_saved_model_v1
    reason: 2.14 lacks the call by which the importer reads a signature.
