title: Train eagerly with RMSprop in mixed precision before saving
links: [https://github.com/tensorflow/tensorflow/issues/45536]
model: python_api.py:eager_rmsprop
calls: {inputs: {x: [[3, 1]]}, outputs: {y: [[5]]}}
steps: [load]
requires: {tf: 2.4..}
expect:
  - step: save
    tf: 2.4.0
    outcome: error
    message: Tensor.op is meaningless when eager execution is enabled
    reason: The optimizer asks an eager tensor for its op.
