title: "Work-around for the text encoder: without the squeeze and the cond, XLA compiles it"
links: [https://github.com/tensorflow/tensorflow/issues/59818]
model: text_encoder.py:export
params: {squeeze: false}
calls:
  - inputs: {tokens: {generate: uniform, shape: [3, 77], high: 50}}
  - inputs: {tokens: {generate: uniform, shape: [1, 77], high: 50}}
steps: [save, load, resave, jit_compile]
requires: {writer: 2.0..}
