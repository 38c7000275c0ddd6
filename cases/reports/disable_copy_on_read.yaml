title: Load a model with a variable that 2.12 saved
links: [https://github.com/tensorflow/tensorflow/issues/62229]
model: loading.py:scale
written_by: 2.12.1
calls:
  - inputs: {x: [1, 2]}
    outputs: {y: [3, 6]}
steps: [load, session, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
