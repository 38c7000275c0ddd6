title: Run a matmul with quantised weights in TFLite
links: [https://github.com/tensorflow/tensorflow/issues/80736]
model: compilers.py:large_matmul
steps: [load, tflite]
tflite: {quantize: true}
tolerance: 0.03  # weights and inputs are both rounded to 8 bits
expect:
  - step: tflite
    tf: ..2.16
    writer: 2.17..
    outcome: error
    message: "'FULLY_CONNECTED' version '12'"
    reason: The converter emits a version of the op that older interpreters lack.
