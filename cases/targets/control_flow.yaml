title: A cond that reads a variable, with and without a loop in it, runs on IREE's interpreter and on Vulkan
links: [https://github.com/iree-org/iree/issues/12259]
model: ../iree/control_flow.py:export
rows:
  bare_cond:
    params: {loop: false}
    calls:
      - {inputs: {x: [1, 2], n: 3}, outputs: {y: [2, 6]}}
      - {inputs: {x: [1, -2], n: 3}, outputs: {y: [-1, 2]}}
  loop_in_cond:
    calls:
      - {inputs: {x: [1, 2], n: 3}, outputs: {y: [8, 54]}}
      - {inputs: {x: [1, -2], n: 3}, outputs: {y: [-1, 2]}}
steps: iree
iree: {target: [vmvx, vulkan-spirv]}
requires: {writer: 2.0..}
expect:
  - step: iree
    runtime: {iree: 2023-02}
    variant: {row: loop_in_cond}
    outcome: error
    phase: import
    message: could not lower resource op cf.cond_br
    reason: The importer flattens control flow into branches, and cannot pass a variable along one.
