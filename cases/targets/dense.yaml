title: A dense layer runs on IREE's interpreter and on Vulkan
model: ../basics/dense.py:export
calls:
  - inputs: {x: [[4, 2, 1], [-1, 6, 2]]}
    outputs: {y: [[4.5, 0], [0.5, 7.5]]}
steps: iree
iree: {target: [vmvx, vulkan-spirv]}
requires: {writer: 2.0..}
