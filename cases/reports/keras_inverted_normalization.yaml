title: An inverted Normalization layer stays inverted when Keras loads it
links:
  - &forgotten https://github.com/keras-team/keras/issues/17556
  - &order https://github.com/tensorflow/tensorflow/issues/58634
model: keras_models.py:inverted_normalization
calls:
  # x * sqrt(variance) + mean
  - inputs: {x: [[3], [-1]]}
    outputs: {y: [[8], [0]]}
steps: [load, resave, jit_compile, keras_load, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {tf: 2.10..2.15}
expect:
  - step: load
    tf: 2.10
    outcome: mismatch
    kind: ordinary
    cause: keras_inverse_normalization_order
    links: *order
    reason: An inverted Normalization layer adds the mean before it scales, so the saved graph is wrong already.
    example:
      script: |
        import numpy as np
        import tensorflow as tf

        layer = tf.keras.layers.Normalization(axis=None, mean=2.0, variance=4.0, invert=True)
        got = layer(np.float32([3, -1])).numpy()
      right: "[8, 0]"
      prints: "[10., 2.]"
      tf: 2.10.1
  - step: keras_load
    tf: 2.10..2.12
    outcome: mismatch
    kind: ordinary
    cause: keras_forgets_invert
    links: *forgotten
    reason: "A Normalization layer's saved configuration leaves `invert` out."
    example:
      script: |
        import numpy as np
        import tensorflow as tf

        layer = tf.keras.layers.Normalization(axis=None, mean=2.0, variance=4.0, invert=True)
        got = type(layer).from_config(layer.get_config())(np.float32([3, -1])).numpy()
      right: "[8, 0]"
      prints: "[ 0.5, -1.5]"
      tf: 2.12.1
  - step: iree
    runtime: {iree: 2023-12}
    outcome: error
    message: stablehlo.dynamic_broadcast_in_dim
    reason: The compiler cannot broadcast to an open batch size.
  - step: resave
    tf: 2.10
    outcome: mismatch
    kind: ordinary
    cause: keras_inverse_normalization_order
    reason: An inverted Normalization layer adds the mean before it scales, so the saved graph is wrong already.
  - step: jit_compile
    tf: 2.10
    outcome: mismatch
    kind: ordinary
    cause: keras_inverse_normalization_order
    reason: An inverted Normalization layer adds the mean before it scales, so the saved graph is wrong already.
