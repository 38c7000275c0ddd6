title: "Work-around for root scope names: put a letter or a scope in front"
links: [https://github.com/pytorch/xla/pull/5738]
model: root_scope.py:export
sweep:
  name: [k_param_constant0, scope/_w]
calls:
  - inputs: {x: [5, 7]}
    outputs: {y: [10, -21]}
