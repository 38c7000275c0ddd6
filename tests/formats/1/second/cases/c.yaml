title: Runs on a toolchain
model: model.py:export
steps: [iree, tflite]
calls: [{inputs: {x: [1, 2]}, outputs: {y: [3, 7]}}]
expect:
  - {step: iree, toolchain: 2023-12, outcome: mismatch, reason: The answer is written down wrongly.}
  - {step: tflite, outcome: mismatch, reason: The answer is written down wrongly.}
