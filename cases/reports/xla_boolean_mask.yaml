title: XLA applies a boolean mask to an inner axis
links: [https://github.com/tensorflow/tensorflow/issues/44904]
model: compilers.py:mask_inner_axis
calls:
  - inputs: {x: [[[1], [2]], [[3], [4]]], mask: [false, true]}
    outputs: {y: [[[2]], [[4]]]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: [not compilable, No registered 'Where']
    reason: XLA has no kernel for Where.
  - step: iree
    outcome: error
    message: ["'tf.Where' op", remained live after conversion, Dialect `tensor' not found]
    reason: IREE cannot take a tensor whose size depends on the data.
