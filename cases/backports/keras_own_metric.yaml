title: Keras loads a model that has a custom metric, with compile=False
links:
  - https://github.com/tensorflow/tensorflow/issues/43478
  - https://github.com/tensorflow/tensorflow/pull/45278
model: python_api.py:own_metric
calls: {inputs: {x: [[3, 1]]}, outputs: {y: [[5]]}}
steps: [load, {step: custom, function: python_api.py:load_uncompiled}]
requires: {tf: 2.0..2.15}
expect:
  - step: custom
    tf: 2.2..2.4.0
    outcome: error
    message: Unable to restore custom object
    reason: The loader restores the metrics even when it is told not to compile.
