title: Run Erf in TFLite as one of TensorFlow's own ops
links: [https://github.com/google-ai-edge/LiteRT/issues/6458]
model: kernels.py:erf
calls: {inputs: {x: [0, 0.5, -1]}, outputs: {y: [0, 0.5204999, -0.8427008]}}
steps: [load, resave, jit_compile, iree, tflite]
tflite: {select_tf_ops: true}
expect:
  - step: iree
    tf: 2.14
    outcome: error
    message: experimental_convert_saved_model_v1
    reason: 2.14 lacks the call by which the importer reads a signature.
  - step: iree
    tf: 2.16..
    outcome: error
    message: mhlo.erf
    reason: The importer writes erf as a custom call, which IREE does not know.
  - step: tflite
    tf: [..2.2, 2.19..]
    outcome: error
    message: Flex delegate
    reason: The wheel's interpreter has no delegate for TensorFlow's own ops.
