title: A small network in the Keras of its release (2 through 2.15, then 3)
model: networks.py:export
sweep: {kind: [convolutional, recurrent, attention]}
steps: [load, session, jit_compile]
