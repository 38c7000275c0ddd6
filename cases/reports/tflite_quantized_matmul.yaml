title: Run a matmul with quantised weights in TFLite
links: [https://github.com/tensorflow/tensorflow/issues/80736]
model: compilers.py:large_matmul
steps: [load, tflite]
tflite: {quantize: true}
tolerance: 0.03  # weights and inputs are both rounded to 8 bits
