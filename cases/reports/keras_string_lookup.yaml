title: A StringLookup layer keeps its vocabulary when Keras loads it
links: [https://github.com/tensorflow/tensorflow/issues/61779]
model: keras_models.py:string_lookup
calls:
  - inputs: {x: [[b], [z], [a]]}
    outputs: {y: [[2], [0], [1]]}
steps: [load, keras_load, resave]
requires: {tf: 2.6..2.15}
