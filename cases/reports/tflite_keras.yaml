title: Convert a Keras model that tf.saved_model.save wrote to TFLite
links: [https://github.com/tensorflow/tensorflow/issues/63987]
model: keras_models.py:dense_default_signature
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {writer: 2.0..}
expect:
  - step: tflite
    writer: 2.16..2.17
    outcome: crash
    message: Failed to infer result type
    reason: >-
      The converter does not find Keras 3's weights in a model that tf.saved_model.save wrote.
  - step: tflite
    writer: 2.18..2.19
    outcome: error
    reason: >-
      The converter does not find Keras 3's weights in a model that tf.saved_model.save wrote.
  - step: tflite
    writer: 2.20..
    outcome: mismatch
    kind: ordinary
    cause: tflite_misses_keras_weights
    reason: The converter misses Keras 3's weights, and leaves reads of variables that nothing sets.
    example:
      script: |
        import keras
        import numpy as np
        import tensorflow as tf

        model = keras.Sequential([keras.Input([2]), keras.layers.Dense(1, use_bias=False)])
        model.set_weights([np.float32([[2], [-1]])])
        serve = tf.function(lambda x: model(x)).get_concrete_function(tf.TensorSpec([1, 2]))
        tf.saved_model.save(model, "model", serve)
        converted = tf.lite.TFLiteConverter.from_saved_model("model").convert()
        interpreter = tf.lite.Interpreter(model_content=converted)
        (got,) = interpreter.get_signature_runner()(x=np.float32([[3, 1]])).values()
      right: "[[5]]"
      prints: "[[9.681835e-27]]"
      tf: 2.22.1
      varies: true
  - step: iree
    tf: 2.15..
    outcome: error
    message: "'stablehlo.reshape' op result"
    reason: >-
      With an open batch size the module has a reshape to a shape that is not fixed, which the compiler
      refuses.
  - step: load
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: values differ
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN drops the bias of a fused matmul. Other processors were not measured.
  - step: resave
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: values differ
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN drops the bias of a fused matmul. Other processors were not measured.
