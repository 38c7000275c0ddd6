title: Train with an activity regularizer
model: learning.py:activity_regularizer
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
steps: [save, keras_load, train]
expect:
  - step: train
    runtime: {writer_keras: 3.4..3.13, keras: 3.14..}
    outcome: mismatch
    message: [the loss of step 1, the update of]
    kind: intended
    cause: keras_corrects_activity_regularizer
    reason: From 3.14 on, Keras divides the penalty by the batch size, as Keras 2 did.
