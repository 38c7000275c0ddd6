title: A .keras file keeps a layer's activity regularizer
model: regularizers.py:penalized
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: [[1]]}
steps: [save, {step: custom, function: 'regularizers.py:keeps_its_penalty'}]
expect:
  - step: custom
    runtime: {writer_keras: ..3.3}
    outcome: mismatch
    kind: ordinary
    cause: keras_forgets_activity_regularizer
    reason: Up to Keras 3.3, a layer's saved configuration leaves its activity regularizer out, so the loss lacks it.
    example:
      script: |
        import keras
        import numpy as np

        layer = keras.layers.Dense(1, kernel_initializer="ones", activity_regularizer=keras.regularizers.L1(1.0))
        keras.Sequential([keras.Input([1]), layer]).save("model.keras")
        model = keras.models.load_model("model.keras")
        model(np.ones([1, 1], "float32"))
        got = np.array(sum(model.losses), "float32")
      right: "1"
      prints: "0."
      tf: 2.16.2
      packages: [keras==3.3.3]
