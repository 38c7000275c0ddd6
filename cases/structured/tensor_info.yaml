title: A TF1 signature keeps each of the three encodings of a tensor
model: saved_functions.py:tensor_info
steps: [load, session]
rows:
  name:
    params: {encoding: name}
    calls: {inputs: {x: [1, 2]}, outputs: {y: [2, 4]}}
  coo_sparse:
    params: {encoding: coo_sparse}
    calls:
      inputs: {x: {sparse: {indices: [[0, 2]], values: [7], shape: [1, 3]}}}
      outputs: {y: {sparse: {indices: [[0, 2]], values: [14], shape: [1, 3]}}}
  composite_tensor:
    params: {encoding: composite_tensor}
    calls:
      inputs: {x: {ragged: [[1, 2], []]}}
      outputs: {y: {ragged: [[2, 4], []]}}
