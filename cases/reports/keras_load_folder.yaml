title: Load a SavedModel folder as a Keras model
links: [https://github.com/keras-team/keras/issues/18709]
model: keras_models.py:dense_exported
steps: [load, keras_load]
requires: {writer: 2.0..}
expect:
  - step: keras_load
    tf: 2.16..
    outcome: error
    message: File format not supported
    reason: Keras 3 does not read SavedModel folders.
  - step: keras_load
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: values differ
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: >-
      The reference is wrong. On an AMD EPYC, 2.5's oneDNN drops the bias of a fused matmul. Other
      processors were not measured.
