title: Load a model without leaking its functions
model: python_api.py:double
steps: [{step: custom, function: python_api.py:leaves_no_function}]
requires: {tf: 2.0..}
expect:
  - step: custom
    tf: ..2.2.1
    outcome: mismatch
    message: functions in the default graph
    kind: other
    cause: leaked_functions
    reason: The loader adds each function to the default graph, even when it runs eagerly.
