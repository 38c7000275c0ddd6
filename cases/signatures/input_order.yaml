title: Re-save a TF1 model whose input keys and tensor names sort differently
links: [https://github.com/tensorflow/tensorflow/pull/53676]
model: input_order.py:export
calls:
  - inputs: {a: [[1]], b: [[2, 3]]}
    outputs: {y: [[15]]}
steps: [save, load, resave, jit_compile]
fix:
  step: resave
  branches:
    2.5: https://github.com/tensorflow/tensorflow/pull/53673
    2.6: https://github.com/tensorflow/tensorflow/pull/53674
    2.7: https://github.com/tensorflow/tensorflow/pull/53675
    2.8: https://github.com/tensorflow/tensorflow/pull/53676
expect:
  - step: resave
    tf: [2.5.0rc0..2.5.2, 2.6.0rc0..2.6.2, 2.7.0rc0..2.7.0, 2.8.0rc0]
    outcome: error
    message: not compatible with the shape
    reason: The loader orders inputs by tensor name, the saver by key.
  - step: resave
    tf: 2.4
    outcome: flaky
    message: not compatible with the shape
    reason: The loader takes inputs in the order of a protobuf map, which changes from run to run.
