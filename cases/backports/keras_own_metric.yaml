title: Keras loads a model that has a custom metric, with compile=False
links:
  - https://github.com/tensorflow/tensorflow/issues/43478
  - https://github.com/tensorflow/tensorflow/pull/45278
model: python_api.py:own_metric
calls: {inputs: {x: [[3, 1]]}, outputs: {y: [[5]]}}
steps:
  - load
  - resave
  - jit_compile
  - {step: custom, function: python_api.py:load_uncompiled}
  - {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}
requires: {tf: 2.0..2.15}
expect:
  - step: custom
    tf: 2.2..2.4.0
    outcome: error
    message: Unable to restore custom object
    reason: The loader restores the metrics even when it is told not to compile.
  - step: iree
    tf: 2.15..
    outcome: error
    message: "'stablehlo.reshape' op result"
    reason: >-
      With an open batch size the module has a reshape to a shape that is not fixed, which the compiler
      refuses.
