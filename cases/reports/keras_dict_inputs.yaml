title: A subclassed Keras model keeps its inputs' keys through Keras's own re-save
links: &reports [https://github.com/tensorflow/tensorflow/issues/50130]
model: keras_models.py:dict_inputs
calls:
  - inputs: {left: [[5, 7]], right: [[1, 2]]}
    outputs: {output_1: [[4, 5]]}
steps:
  - load
  - resave
  - jit_compile
  - {step: custom, function: keras_models.py:keras_resave_keeps_keys}
  - {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}
requires: {tf: 2.2..2.15}
expect:
  - step: custom
    tf: 2.6..2.12
    outcome: mismatch
    message: the inputs left and right became
    kind: other
    cause: keras_loses_input_keys
    links: *reports
    reason: >-
      The model that Keras restores has lost its inputs' keys, so the second save makes some up.
  - step: iree
    runtime: {iree: 2023-12}
    outcome: error
    message: stablehlo.dynamic_broadcast_in_dim
    reason: The compiler cannot broadcast to an open batch size.
