title: Compare two int8 tensors whose scale is above 1 in TFLite
links: [https://github.com/advisories/GHSA-8wwm-6264-x792]
model: kernels.py:compare
calls:
  - inputs: {a: [[-900, 900, 0, 500]], b: [[900, -900, 500, 0]]}
    outputs: {y: [[0, 1, 0, 1]]}
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
tflite: {int8: true}
expect:
  - step: tflite
    tf: [2.7.0rc0..2.7.1, 2.8.0rc0..2.8.0]
    outcome: crash
    message: SIGABRT
    reason: The kernel takes every scale to be below 1, and aborts.
  - step: tflite
    tf: [2.7.2..2.7.4, 2.8.1..]
    outcome: mismatch
    kind: ordinary
    cause: tflite_int8_comparison
    reason: The kernel compares wrongly when a scale is above 1.
    example:
      script: |
        import numpy as np
        import tensorflow as tf

        a, b = np.float32([[-900, 900, 0, 500]]), np.float32([[900, -900, 500, 0]])
        model = tf.function(lambda a, b: tf.cast(a > b, tf.float32)).get_concrete_function(a, b)
        tf.saved_model.save(tf.Module(), "model", model)
        converter = tf.lite.TFLiteConverter.from_saved_model("model")
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [{"a": a, "b": b}]
        interpreter = tf.lite.Interpreter(model_content=converter.convert())
        (got,) = interpreter.get_signature_runner()(a=a, b=b).values()
      right: "[[0, 1, 0, 1]]"
      prints: "[[0., 1., 0., 0.]]"
      tf: 2.22.1
