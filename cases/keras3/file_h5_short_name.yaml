title: Load an .h5 file whose loss is the name 'mse'
model: learning.py:short_name
saves: h5
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
expect:
  - step: keras_load
    runtime: {keras: ..3.2}
    outcome: error
    message: Could not locate function 'mse'
    reason: Up to Keras 3.2, the loader does not know the short names of losses.
