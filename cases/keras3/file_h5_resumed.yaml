title: Resume training from an .h5 file
model: learning.py:adam
saves: h5
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
steps: [save, keras_load, train]
expect:
  - step: train
    outcome: error
    # From 3.7 to 3.12, Keras fails as it prints the variable for that message.
    message: [Unknown variable, numpy() is only available]
    reason: The loader of HDF5 files builds the optimizer for other variables than the model's.
