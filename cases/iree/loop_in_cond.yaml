title: IREE imports a loop that reads a variable inside a cond, as T5's generate has
links: [https://github.com/iree-org/iree/issues/12259]
model: control_flow.py:export
calls:
  - inputs: {x: [1, 2], n: 3}
    outputs: {y: [8, 54]}
  - inputs: {x: [1, -2], n: 3}
    outputs: {y: [-1, 2]}
requires: {writer: 2.0..}
expect:
  - step: iree
    runtime: {iree: 2023-02}
    outcome: error
    phase: import
    message: could not lower resource op cf.cond_br
    reason: The importer flattens control flow into branches, and cannot pass a variable along one.
  - step: iree
    tf: 2.14
    outcome: error
    message: experimental_convert_saved_model_v1
    reason: 2.14 lacks the call by which the importer reads a signature.
