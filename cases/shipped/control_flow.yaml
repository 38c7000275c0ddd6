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
steps: [load, session, resave, jit_compile]
expect:
  - step: load
    tf: ..2.2
    variant: {row: switch}
    outcome: error
    message: function not found
    reason: The loader does not find the functions that are a Case op's branches.
