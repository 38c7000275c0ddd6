title: An inverted Normalization layer stays inverted when Keras loads it
links:
  - https://github.com/keras-team/keras/issues/17556
  - https://github.com/tensorflow/tensorflow/issues/58634
model: keras_models.py:inverted_normalization
calls:
  # x * sqrt(variance) + mean
  - inputs: {x: [[3], [-1]]}
    outputs: {y: [[8], [0]]}
steps: [load, keras_load]
requires: {tf: 2.10..2.15}
expect:
  - step: load
    tf: 2.10
    outcome: mismatch
    reason: The layer adds the mean before it scales, so the saved graph is wrong already.
  - step: keras_load
    tf: 2.10..2.12
    outcome: mismatch
    reason: "The layer's saved configuration leaves `invert` out."
