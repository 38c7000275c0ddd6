title: "Work-around for the re-save fault: name the tensors so that they sort like the keys"
links: [https://github.com/tensorflow/tensorflow/pull/53676]
model: input_order.py:export
params: {a_name: input_1, b_name: input_2}
calls:
  - inputs: {a: [[1]], b: [[2, 3]]}
    outputs: {y: [[15]]}
steps: [save, load, resave, jit_compile]
expect:
  - step: resave
    tf: 2.4
    outcome: flaky
    message: not compatible with the shape
    reason: The loader takes inputs in the order of a protobuf map, so the names do not help.
