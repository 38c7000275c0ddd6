title: Keras's own export stores each weight once
links: &reports [https://github.com/keras-team/keras/issues/23553]
model: keras_models.py:dense_exported
steps: [{step: custom, function: keras_models.py:stores_weights_once}]
requires: {writer: 2.0..}
expect:
  - step: custom
    tf: 2.16..2.21
    outcome: mismatch
    message: stored 2 times
    kind: other
    cause: keras_weights_twice
    links: *reports
    reason: Keras 3's export reaches each variable by two paths.
  - step: custom
    tf: 2.22..
    device: cpu-mirrored
    outcome: mismatch
    message: stored 2 times
    kind: other
    cause: keras_weights_twice
    reason: Keras 3's export still stores a mirrored variable twice.
