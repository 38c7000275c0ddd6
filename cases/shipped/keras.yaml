title: A small network in the Keras of its release (2 through 2.15, then 3)
model: networks.py:export
sweeps:
  - {kind: [convolutional, recurrent]}
  - {kind: attention, tf: 2.4..}
steps: [load, session, jit_compile]
requires: {writer: 2.0..}
