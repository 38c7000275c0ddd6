title: A convolutional network that computes in float16
model: networks.py:export
params: {kind: convolutional, policy: mixed_float16}
tolerance: 1.5e-2  # the default for float16, though the last layer gives float32
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {writer: 2.4..}
expect:
  - step: load
    tf: 2.5
    device: cpu-onednn
    outcome: crash
    message: "'T' of half"
    reason: oneDNN's rewrite takes a float16 op for which it has no kernel, and aborts.
  - step: resave
    tf: 2.5
    device: cpu-onednn
    outcome: crash
    message: "'T' of half"
    reason: oneDNN's rewrite takes a float16 op for which it has no kernel, and aborts.
