format: 1
title: 'As 2.23.0.dev20261202 saved it: Look words up in a hash table'
saved_model: shipped-table-buckets
signature: serving_default
calls:
- inputs:
    x:
      values:
      - {base64: ZG9n}
      - {base64: ZW11}
      - {base64: Y2F0}
      shape: [3]
  outputs:
    y:
      values: [1, 2, 0]
      shape: [3]
steps: [load]
requires: {tf: 2.23..}
