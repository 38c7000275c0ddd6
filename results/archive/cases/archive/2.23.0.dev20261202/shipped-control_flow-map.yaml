format: 1
title: 'As 2.23.0.dev20261202 saved it: Loops and branches that read a variable'
saved_model: shipped-control_flow-map
signature: serving_default
calls:
- inputs:
    n:
      values: [3]
      shape: []
    x:
      values: [1.0, 2.0, 3.0]
      shape: [3]
  outputs:
    y:
      values: [5.0, 7.0, 9.0]
      shape: [3]
steps: [load]
requires: {tf: 2.23..}
