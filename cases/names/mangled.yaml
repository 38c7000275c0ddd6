title: "Work-around for root scope names: put a letter or a scope in front"
links: [https://github.com/pytorch/xla/pull/5738]
model: root_scope.py:export
sweep:
  name: [k_param_constant0, scope/_w]
calls:
  - inputs: {x: [5, 7]}
    outputs: {y: [10, -21]}
requires: {writer: 2.0..}
expect:
  - step: iree
    tf: 2.14
    outcome: error
    message: experimental_convert_saved_model_v1
    reason: 2.14 lacks the call by which the importer reads a signature.
