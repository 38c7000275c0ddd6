title: A sparse input stays one input of the signature
links: &reports [https://github.com/tensorflow/tensorflow/issues/52605]
model: loading.py:sparse_input
calls:
  - inputs: {sp: {sparse: {indices: [[0, 2]], values: [7], shape: [1, 3]}}}
    outputs: {y: [[0, 0, 7]]}
steps: [load, resave, jit_compile, {step: custom, function: loading.py:takes_one_sparse_input}]
requires: {tf: 2.0..}
expect:
  - step: custom
    outcome: mismatch
    message: "became ['sp', 'sp_1', 'sp_2']"
    kind: intended
    cause: signature_flattens_composites
    links: *reports
    reason: A signature flattens a composite input into its parts.
  - step: jit_compile
    tf: 2.1..2.2
    outcome: error
    message: must be a compile-time constant
    reason: XLA needs the dense shape when it compiles.
