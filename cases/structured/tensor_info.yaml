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
expect:
  - step: load
    tf: ..2.0
    variant: {row: [coo_sparse, composite_tensor]}
    outcome: error
    message: refers to an Operation not in the graph
    reason: The loader looks for the input by its name, which only a dense one has.
  - step: load
    tf: 2.1..2.3
    variant: {row: composite_tensor}
    outcome: error
    message: RaggedTensor
    reason: The loaded signature takes no ragged input.
  - step: save
    tf: 2.0
    variant: {row: composite_tensor}
    outcome: error
    message: has no attribute 'get_shape'
    reason: A signature cannot describe a ragged tensor.
