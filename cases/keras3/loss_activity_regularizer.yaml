title: Train with an activity regularizer
model: learning.py:activity_regularizer
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
steps: [save, keras_load, train]
expect:
  - step: train
    runtime: {writer_keras: ..3.13, keras: 3.14..}
    outcome: mismatch
    message: [the loss of step 1, the update of]
    kind: ordinary
    cause: keras_activity_regularizer
    reason: Keras 3 divides the penalty by the batch size, as Keras 2 did, only from 3.14 on.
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
