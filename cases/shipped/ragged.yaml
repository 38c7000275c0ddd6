title: Sum the rows of a ragged input
model: data.py:ragged
calls:
  - inputs: {rows: {ragged: [[1, 2], [], [4]]}}
    outputs: {y: [3, 0, 4]}
steps: [load, session, resave]
