title: XLA applies a boolean mask to an inner axis
links: [https://github.com/tensorflow/tensorflow/issues/44904]
model: compilers.py:mask_inner_axis
calls:
  - inputs: {x: [[[1], [2]], [[3], [4]]], mask: [false, true]}
    outputs: {y: [[[2]], [[4]]]}
steps: [load, jit_compile]
expect:
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: [not compilable, No registered 'Where']
    reason: XLA has no kernel for Where.
