title: A small network in the Keras of its release (2 through 2.15, then 3)
model: networks.py:export
sweeps:
  - {kind: [convolutional, recurrent]}
  - {kind: attention, tf: 2.4..}
steps: [load, session, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {writer: 2.0..}
expect:
  - step: iree
    variant: {kind: recurrent}
    outcome: error
    message: [tf.TensorList, "'mhlo.while' op operand"]
    reason: The importer cannot turn the list that the loop carries into a tensor.
  - step: save
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    phase: reference
    message: SIGFPE
    reason: On an AMD EPYC, 2.5's oneDNN crashes at times in the convolution that gives the reference.
  - step: load
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: [values differ, SIGFPE]
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN gives wrong matmuls and convolutions, or crashes in them.
  - step: session
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: [values differ, SIGFPE]
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN gives wrong matmuls and convolutions, or crashes in them.
  - step: resave
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: [values differ, SIGFPE]
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: On an AMD EPYC, 2.5's oneDNN gives wrong matmuls and convolutions, or crashes in them.
  - step: jit_compile
    tf: 2.5
    device: cpu-onednn
    outcome: flaky
    message: values differ
    kind: ordinary
    cause: onednn_2_5_on_epyc
    reason: >-
      The reference is wrong, since the plain call gave it. On an AMD EPYC, 2.5's oneDNN gives wrong matmuls
      and convolutions, or crashes in them.
