title: A loaded function finds the trace that was saved for a structured argument
model: values.py:save_traces
steps: [{step: custom, function: values.py:find_trace}]
rows:
  bool: {params: {value: true}}
  none: {params: {value: null}}
  integer: {params: {value: -9007199254740993}}
  float: {params: {value: 0.1}}
  string: {params: {value: "naïve text"}}
  dtype: {params: {value: {dtype: bfloat16}}}
  list: {params: {value: [1, [2.5, x]]}}
  tuple: {params: {value: {tuple: [1, {tuple: [false]}]}}}
  dict: {params: {value: {dict: {b: 1, a: [null]}}}}
  namedtuple: {params: {value: {namedtuple: {y: 1, x: two}}}}
  empty_containers: {params: {value: [[], {tuple: []}, {dict: {}}]}}
  shape: {params: {value: {shape: [null, 0, 3]}}}
  tensor_spec: {params: {value: {tensor: {shape: [null, 3], dtype: int64}}}}
  named_tensor_spec: {params: {value: {tensor: {shape: [2], dtype: float16, name: ids}}}}
  bounded_spec: {params: {value: {bounded: {shape: [2], dtype: int32, minimum: 0, maximum: 9}}}}
  named_bounded_spec:
    params: {value: {bounded: {shape: [2], dtype: float32, minimum: -1, maximum: [1, 2], name: act}}}
  sparse_spec: {params: {value: {sparse: {shape: [2, 3], dtype: float32}}}}
  ragged_spec: {params: {value: {ragged: {shape: [2, null], dtype: int32}}}}
  dataset_spec: {params: {value: {dataset: {tensor: {shape: [], dtype: int64}}}}}
  extension_type_spec: {params: {value: {extension: {tensor: {shape: [2]}}}}, tf: 2.7..}
requires: {tf: 2.0..}
expect:
  - step: custom
    tf: ..2.4
    variant: {row: [string, list, namedtuple]}
    outcome: error
    message: Could not find matching function
    reason: The loaded function matches no trace whose argument holds a string.
  - step: save
    tf: ..2.8
    variant: {row: shape}
    outcome: error
    message:
      - AssertionError
      - has no attribute 'shape'
      - generic tracing type
    reason: A function cannot be traced and saved with a TensorShape as its argument.
  - step: custom
    tf: 2.10..
    variant: {row: shape}
    outcome: error
    message: Could not find matching concrete function
    reason: The trace is saved, but the loaded function does not match a TensorShape to it.
  - step: custom
    tf: 2.9
    variant: {row: shape}
    outcome: error
    message: Could not find matching concrete function
    reason: The trace for the TensorShape is missing from the loaded function.
  - step: save
    tf: 2.0
    variant: {row: [bounded_spec, named_bounded_spec]}
    outcome: error
    message: must be hashable
    reason: A function cannot be traced with a BoundedTensorSpec as its argument.
