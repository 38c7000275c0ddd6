title: Save two tf.functions that call each other
links:
  - https://github.com/tensorflow/tensorflow/blob/master/tensorflow/security/advisory/tfsa-2021-180.md
  - https://github.com/tensorflow/tensorflow/commit/afac8158d43691661ad083f6dd9e56f327c1dcb7
model: fixes.py:mutual_recursion
calls:
  # (x * 2 + 1) * 2 + 1
  - inputs: {x: [1, 2]}
    outputs: {y: [7, 11]}
steps: [load]
timeout: 8s  # it takes under one, or for ever
