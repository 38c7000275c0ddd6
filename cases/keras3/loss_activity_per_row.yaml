title: An activity regularizer's penalty is divided by the batch size
model: regularizers.py:penalized
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: [[1]]}
steps: [save, {step: custom, function: 'regularizers.py:averages_its_penalty'}]
expect:
  - step: custom
    runtime: {keras: ..3.13}
    outcome: mismatch
    kind: ordinary
    cause: keras_activity_regularizer
    reason: Up to Keras 3.13, an activity regularizer's penalty is not divided by the batch size, as it is documented to be.
    example:
      script: |
        import keras
        import numpy as np

        layer = keras.layers.Identity(activity_regularizer=keras.regularizers.L1(1.0))
        layer(np.ones([4, 1], "float32"))
        got = np.array(layer.losses)
      right: "[1]"
      prints: "[4.]"
      tf: 2.22.1
      packages: [keras==3.13.2]
