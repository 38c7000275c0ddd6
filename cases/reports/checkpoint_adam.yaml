title: Restore a checkpoint of a variable and Adam, and train one more step
links: [https://github.com/deepchem/deepchem/issues/3366]
model: checkpoints.py:after_one_step
saves: checkpoint
steps: [{step: custom, function: checkpoints.py:trains_on}]
requires:
  tf: 2.0..
  device: [cpu, cpu-onednn, cpu-no-onednn, cpu-fresh, gpu]  # it trains outside `strategy.run`
expect:
  - step: custom
    writer: ..2.10
    tf: 2.11..2.15
    outcome: error
    message: restore a checkpoint from a legacy Keras optimizer
    reason: The optimizers of 2.11 refuse a checkpoint of the earlier ones.
  - step: custom
    writer: ..2.10
    tf: 2.16..
    outcome: mismatch
    message: the weights are
    kind: ordinary
    cause: checkpoint_loses_moments
    reason: &slots >-
      Up to 2.10 Adam keeps its moments as slots of the variable, and later in a list of its own.
      Neither finds the other's, so it starts again from zero.
  - step: custom
    writer: 2.11..
    tf: ..2.10
    outcome: mismatch
    message: the weights are
    kind: ordinary
    cause: checkpoint_loses_moments
    reason: *slots
  - step: custom
    writer: 2.11..2.15
    tf: 2.16..
    outcome: mismatch
    message: the weights are
    kind: ordinary
    cause: checkpoint_loses_moments
    reason: &places >-
      Adam's moments are saved by their places in a list, which are 1 and 2 in Keras 2, and 2 and 3
      in Keras 3.
    example:
      script: |
        import keras
        import numpy as np
        import tensorflow as tf
        import tf_keras

        def start(library):
            weight, adam = tf.Variable([1.0, 2.0]), library.optimizers.Adam(0.1)
            return weight, adam, tf.train.Checkpoint(weight=weight, optimizer=adam)

        weight, adam, checkpoint = start(tf_keras)
        adam.apply_gradients([(tf.constant([1.0, -2.0]), weight)])
        checkpoint.write("checkpoint")
        weight, adam, checkpoint = start(keras)
        checkpoint.restore("checkpoint").expect_partial()
        adam.apply_gradients([(tf.constant([-3.0, 1.0]), weight)])
        got = weight.numpy()
      right: "[0.949419, 2.126634]"
      prints: "[0.9741906, 2.0229077]"
      tf: 2.16.2
      packages: [tf-keras==2.16.0]
  - step: custom
    writer: 2.16
    tf: 2.11..2.15
    outcome: mismatch
    message: the weights are
    kind: ordinary
    cause: checkpoint_loses_moments
    reason: *places
