title: Convolve an empty image with explicit padding
links:
  - https://github.com/advisories/GHSA-q5jv-m6qw-5g37
  - https://github.com/tensorflow/tensorflow/commit/611d80db29dd7b0cfb755772c69d60ae5bca05f9
model: fixes.py:empty_convolution
calls:
  - inputs: {x: {values: [], shape: [1, 0, 2, 1]}, bias: 3}
    outputs: {y: [[[[3], [3]], [[3], [3]]]]}
steps: [load]
expect:
  - step: load
    tf: [..2.7.3, 2.8.0rc0..2.8.2, 2.9.0rc0..2.9.1]
    outcome: crash
    message: SIGFPE
    reason: The kernel divides by the size of the empty input.
fix:
  step: load
  branches:
    # The advisory promises it for 2.7.2, 2.8.1 and 2.9.1, but 2.7.3, 2.8.2 and 2.9.1 crash.
    2.7: &advisory https://github.com/advisories/GHSA-q5jv-m6qw-5g37
    2.8: *advisory
    2.9: *advisory
