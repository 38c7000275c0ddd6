title: Re-save a TF1 model that has a reference variable
links: [https://github.com/tensorflow/tensorflow/issues/59287]
model: loading.py:reference_variable
calls:
  - inputs: {x: [1, 2]}
    outputs: {y: [3, 6]}
steps: [load, resave]
expect:
  - step: resave
    outcome: error
    message: uninitialized value
    reason: The re-save keeps the reference variable, but not its value.
