title: Read an asset file at each call
model: data.py:asset
calls:
  - inputs: {x: [world]}
    outputs: {y: ["hello, world"]}
steps: [load, session, resave]
requires: {writer: 2.0..}
