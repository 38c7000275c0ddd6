title: Loops and branches that read a variable
model: data.py:control_flow
rows:
  cond_in_loop:
    params: {kind: cond_in_loop}
    calls: {inputs: {x: [1, 2, 3], n: 3}, outputs: {y: [6, 10, 14]}}
  switch:
    params: {kind: switch}
    calls: {inputs: {x: [1, 2, 3], n: 3}, outputs: {y: [5, 7, 9]}}
  scan:
    params: {kind: scan}
    calls: {inputs: {x: [1, 2, 3], n: 3}, outputs: {y: [1, 4, 11]}}
  map:
    params: {kind: map}
    calls: {inputs: {x: [1, 2, 3], n: 3}, outputs: {y: [5, 7, 9]}}
steps: [load, session, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: load
    tf: ..2.2
    variant: {row: switch}
    outcome: error
    message: function not found
    reason: The loader does not find the functions that are a Case op's branches.
  - step: iree
    tf: 2.15..
    variant: {row: [map, scan]}
    outcome: error
    message: [tf_type.variant, "'mhlo.while' op operand"]
    reason: The importer cannot turn the list that the loop carries into a tensor.
  - step: iree
    runtime: {iree: 2023-02}
    variant: {row: [cond_in_loop, map, scan, switch]}
    outcome: error
    message: could not lower resource op
    reason: The importer cannot follow a variable into a loop or a switch.
