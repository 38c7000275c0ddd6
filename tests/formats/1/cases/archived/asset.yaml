format: 1
title: 'As 2.23.0.dev20261202 saved it: Read an asset file at each call'
saved_model: asset
signature: serving_default
calls:
- inputs:
    x:
      values:
      - {base64: d29ybGQ=}
      shape: [1]
  outputs:
    y:
      values:
      - {base64: aGVsbG8sIHdvcmxk}
      shape: [1]
steps: [load]
requires: {tf: 2.23..}
