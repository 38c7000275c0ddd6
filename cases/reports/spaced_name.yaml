title: Save a signature whose input has a space in its name
links: [https://github.com/tensorflow/tensorflow/issues/44984]
model: loading.py:spaced_name
calls:
  - inputs: {unit price: [1, 2]}
    outputs: {y: [2, 4]}
steps: [load]
expect:
  - step: save
    outcome: error
    message: non-flat/non-unique argument names
    reason: >-
      The space is not kept in the name of the placeholder, which the saver takes for a clash.
