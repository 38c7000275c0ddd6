title: "Control for the loop in a cond: IREE imports a cond that reads a variable"
links: [https://github.com/iree-org/iree/issues/12259]
model: control_flow.py:export
params: {loop: false}
calls:
  - inputs: {x: [1, 2], n: 3}
    outputs: {y: [2, 6]}
  - inputs: {x: [1, -2], n: 3}
    outputs: {y: [-1, 2]}
requires: {writer: 2.0..}
expect:
  - step: iree
    runtime: {iree: ..3.8}
    outcome: crash
    phase: run
    reason: The compiled module crashes IREE's runtime, in its own iree-run-module too.
  - step: iree
    tf: 2.14
    outcome: error
    message: experimental_convert_saved_model_v1
    reason: 2.14 lacks the call by which the importer reads a signature.
