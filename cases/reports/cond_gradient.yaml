title: Take the gradient through a loaded cond
links: [https://github.com/tensorflow/tensorflow/issues/40795]
model: loading.py:cond
calls:
  - {inputs: {x: [1, 2]}, outputs: {y: [3, 12]}, gradients: {x: [6, 12]}}
  - {inputs: {x: [1, -2]}, outputs: {y: [-1, 2]}, gradients: {x: [-1, -1]}}
steps: [load, resave, jit_compile, iree, gradient]
expect:
  - step: iree
    tf: 2.14
    outcome: error
    message: experimental_convert_saved_model_v1
    reason: 2.14 lacks the call by which the importer reads a signature.
  - step: gradient
    tf: 2.2..2.3
    outcome: error
    message: No gradient defined for operation 'cond'
    reason: The loaded cond has no gradient function.
  - step: gradient
    tf: [2.1, 2.4]
    outcome: error
    message: variable without handle data
    reason: The loaded branch has lost the shape and dtype of the variable that it reads.
