title: Multiply a sparse input by a variable
model: data.py:sparse
calls:
  - inputs: {sp: {sparse: {indices: [[0, 0], [0, 2], [1, 1]], values: [1, 2, 3], shape: [2, 3]}}}
    outputs: {y: [[201], [30]]}
steps: [load, session, resave]
