title: Save a signature whose input has a space in its name
links: [https://github.com/tensorflow/tensorflow/issues/44984]
model: loading.py:spaced_name
calls:
  - inputs: {unit price: [1, 2]}
    outputs: {y: [2, 4]}
steps: [load]
