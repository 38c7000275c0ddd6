title: A TF1 signature keeps each of the three encodings of a tensor
model: saved_functions.py:tensor_info
steps: [load, session, resave]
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
  - step: resave
    tf: 2.1..
    variant: {row: coo_sparse}
    outcome: error
    message: [non-Tensor value, not compatible with the shape, Binding inputs]
    reason: The loaded signature has a sparse input, which the saver cannot pass to it as three tensors.
  - step: resave
    tf: 2.1..2.4
    variant: {row: composite_tensor}
    outcome: error
    message: [signature arguments do not match, non-Tensor value]
    reason: The saver takes no signature with a ragged input or output.
  - step: resave
    tf: 2.5..
    variant: {row: composite_tensor}
    outcome: mismatch
    message: became ['x_component_0', 'x_component_1']
    kind: other
    cause: resave_flattens_ragged
    reason: The copy's signature takes the parts of the ragged input, under new names.
