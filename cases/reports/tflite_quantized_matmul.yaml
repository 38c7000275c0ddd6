title: Run a matmul with quantised weights in TFLite
links: [https://github.com/tensorflow/tensorflow/issues/80736]
model: compilers.py:large_matmul
steps: [load, resave, jit_compile, tflite, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
tflite: {quantize: true}
tolerance: 0.03  # weights and inputs are both rounded to 8 bits
expect:
  - step: tflite
    tf: ..2.16
    writer: 2.17..
    outcome: error
    message: "'FULLY_CONNECTED' version '12'"
    reason: The converter emits a version of the op that older interpreters lack.
