title: Save a signature that returns a ragged tensor
links: [https://github.com/tensorflow/tensorflow/issues/45797]
model: loading.py:ragged_output
calls:
  - inputs: {x: [2, 6, 8]}
    outputs: {y: {ragged: [[2], [6, 8]]}}
steps: [load, resave, jit_compile]
expect:
  - step: save
    tf: ..2.4
    outcome: error
    message: non-Tensor value
    reason: A signature may return dense tensors only.
