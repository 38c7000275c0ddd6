title: Load only the weights of a .keras file into a new model
model: files.py:dense
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: {generate: uniform, shape: [8, 4], low: -1, high: 1}}
steps: [save, {step: custom, function: 'files.py:load_weights'}]
