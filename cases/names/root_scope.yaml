title: Save a variable whose name is not valid at the root scope
links: [https://github.com/pytorch/xla/pull/5738]
model: root_scope.py:export
sweep:
  name: [_param_constant0, -w, /w]
calls:
  - inputs: {x: [5, 7]}
    outputs: {y: [10, -21]}
expect:
  - step: save
    outcome: error
    message: [is not a valid scope name, is not a valid root scope name]
    reason: tf.Variable accepts the name, but the saver opens a root scope with it, which may not start so.
