title: Call a saved function with a Python float that it was not traced for
links: [https://github.com/tensorflow/tensorflow/issues/39808]
model: loading.py:python_argument
steps: [{step: custom, function: loading.py:takes_another_float}]
requires: {tf: 2.0..}
expect:
  - step: custom
    outcome: error
    message: Could not find matching
    reason: A loaded function has only its traces, and each fixes its Python arguments.
