title: Call a signature after dropping the loaded model
links: [https://github.com/tensorflow/tensorflow/issues/46708]
model: loading.py:scale
calls:
  - inputs: {x: [1, 2]}
    outputs: {y: [3, 6]}
steps:
  - load
  - resave
  - jit_compile
  - {step: custom, function: loading.py:signature_alone}
  - {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}
requires: {tf: 2.0..}
expect:
  - step: custom
    tf: ..2.7
    outcome: error
    message: FailedPreconditionError
    reason: The signature does not keep its variables alive.
