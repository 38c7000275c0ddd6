title: Serve a Keras model that tf.saved_model.save wrote, through the graph loader
links: [https://github.com/keras-team/keras/issues/19274]
model: keras_models.py:dense_default_signature
steps: [load, session]
requires: {writer: 2.0..}
expect:
  - step: session
    tf: 2.16..
    outcome: error
    message: Could not find variable
    reason: >-
      The signature reads Keras 3's variables through handles that the graph loader does not
      restore.
  - step: load
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: values differ
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN drops the bias of a fused matmul. Other processors were not measured.
  - step: session
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: values differ
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN drops the bias of a fused matmul. Other processors were not measured.
