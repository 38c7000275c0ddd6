title: A structured value that the writer encodes is the same when the reader decodes it
model: values.py:encode
steps: [{step: custom, function: values.py:decode}]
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
  unknown_shape: {params: {value: {shape: null}}}
  registered_spec: {params: {value: {registered: 3}, warns: true}, tf: 2.5..}
expect:
  - step: save
    tf: 2.5
    variant: {row: registered_spec}
    outcome: error
    message: No encoder for object
    reason: A spec can be registered, but the coder does not look among those that are.
  - step: custom
    tf: ..2.2
    variant: {row: [bounded_spec, named_bounded_spec]}
    outcome: mismatch
    message: not BoundedTensorSpec
    kind: other
    cause: coder_drops_bounds
    reason: The coder stores a BoundedTensorSpec as a plain one, without its bounds.
