title: Save a signature whose input has a space in its name
links: [https://github.com/tensorflow/tensorflow/issues/44984]
model: loading.py:spaced_name
calls:
  - inputs: {unit price: [1, 2]}
    outputs: {y: [2, 4]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: save
    outcome: error
    message: non-flat/non-unique argument names
    reason: >-
      The space is not kept in the name of the placeholder, which the saver takes for a clash.
