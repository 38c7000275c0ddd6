title: Fails as expected
model: model.py:export
steps: load
calls: [{inputs: {x: [1, 2]}, outputs: {y: [3, 7]}}]
expect: {step: load, outcome: mismatch, reason: The answer is written down wrongly.}
