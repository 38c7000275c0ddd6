title: A custom gradient is still used after a re-save
model: saved_functions.py:custom_gradient
calls: {inputs: {x: [1, 4]}, outputs: {y: [3, 12]}, gradients: {x: [2, 8]}}
steps: [{step: gradient, from: resave}]
requires: {writer: 2.0..}
expect:
  - step: gradient
    tf: ..2.6
    outcome: error
    message: No gradient defined for operation
    reason: The gradient function is not saved with the model.
