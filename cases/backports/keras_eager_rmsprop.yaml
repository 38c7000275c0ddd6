title: Train eagerly with RMSprop in mixed precision before saving
links: [https://github.com/tensorflow/tensorflow/issues/45536]
model: python_api.py:eager_rmsprop
calls: {inputs: {x: [[3, 1]]}, outputs: {y: [[5]]}}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires:
  tf: 2.4..
  device: [cpu, cpu-onednn, cpu-no-onednn, cpu-fresh, gpu]  # it trains outside `strategy.run`
expect:
  - step: save
    tf: 2.4.0
    outcome: error
    message: Tensor.op is meaningless when eager execution is enabled
    reason: The optimizer asks an eager tensor for its op.
  - step: iree
    runtime: {iree: 2023-02}
    outcome: error
    message: unrecognized dtype 'f16'
    reason: The runtime's Python binding does not know float16.
  - step: iree
    writer: 2.16..
    outcome: mismatch
    message: got 0.0
    kind: ordinary
    cause: iree_misses_keras_weights
    reason: The importer misses Keras 3's weights, and takes them as zero. It finds those of `model.export`.
