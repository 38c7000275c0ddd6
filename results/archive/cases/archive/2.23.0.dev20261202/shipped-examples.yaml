format: 1
title: 'As 2.23.0.dev20261202 saved it: Parse serialized tf.Example protos'
saved_model: shipped-examples
signature: serving_default
calls:
- inputs:
    x:
      values:
      - {base64: CiEKDQoDaWRzEgYaBAoCBwkKEAoEc2l6ZRIIEgYKBAAAIEA=}
      - {base64: Cg4KDAoDaWRzEgUaAwoBBA==}
      shape: [2]
  outputs:
    ids:
      values: [7, 9, 4, 0]
      shape: [2, 2]
    size:
      values: [2.5, -1.0]
      shape: [2]
steps: [load]
requires: {tf: 2.23..}
