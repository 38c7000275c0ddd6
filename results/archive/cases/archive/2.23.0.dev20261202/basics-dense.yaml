format: 1
title: 'As 2.23.0.dev20261202 saved it: A dense layer survives saving, re-saving, XLA and IREE as one
  chain'
saved_model: basics-dense
signature: serving_default
calls:
- inputs:
    x:
      values: [4.0, 2.0, 1.0, -1.0, 6.0, 2.0]
      shape: [2, 3]
  outputs:
    y:
      values: [4.5, 0.0, 0.5, 7.5]
      shape: [2, 2]
steps: [load]
requires: {tf: 2.23..}
