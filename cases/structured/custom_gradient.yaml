title: A custom gradient is still used after loading
links: [https://github.com/tensorflow/tensorflow/issues/40166]
model: saved_functions.py:custom_gradient
calls: {inputs: {x: [1, 4]}, outputs: {y: [3, 12]}, gradients: {x: [2, 8]}}
steps: [load, gradient, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {writer: 2.0..}
expect:
  - step: gradient
    tf: ..2.5
    outcome: error
    message: No gradient defined for operation
    reason: The gradient function is not saved with the model.
