title: Save two tf.functions that call each other
links:
  - https://github.com/tensorflow/tensorflow/blob/master/tensorflow/security/advisory/tfsa-2021-180.md
  - https://github.com/tensorflow/tensorflow/commit/afac8158d43691661ad083f6dd9e56f327c1dcb7
  - https://github.com/tensorflow/tensorflow/pull/52729
  - https://github.com/tensorflow/tensorflow/pull/52730
  - https://github.com/tensorflow/tensorflow/pull/52731
  - https://github.com/tensorflow/tensorflow/pull/52732
model: fixes.py:mutual_recursion
calls:
  # (x * 2 + 1) * 2 + 1
  - inputs: {x: [1, 2]}
    outputs: {y: [7, 11]}
steps: [load]
timeout: 8s  # it takes under one, or for ever
expect:
  - step: save
    tf: [..2.4.3, 2.5.0rc0..2.5.1, 2.6.0rc0..2.6.0, 2.7.0rc0..2.7.0rc1]
    outcome: timeout
    reason: A function's tracing lock is not re-entrant, so the second call waits for the first.
fix:
  step: save
  branches:
    # The advisory names the branches; the pull requests above are its cherry-picks.
    2.4: &advisory https://github.com/tensorflow/tensorflow/blob/master/tensorflow/security/advisory/tfsa-2021-180.md
    2.5: *advisory
    2.6: *advisory
    2.7: *advisory
