title: Split text into words
model: data.py:tokens
calls:
  - inputs: {x: [The Quick fox, Jumps]}
    outputs: {first: [the, jumps], count: [3, 1]}
steps: [load, session, resave]
requires: {writer: 2.0..}
