title: Passes
model: model.py:export
steps: load
calls: [{inputs: {x: [1, 2]}, outputs: {y: [3, 6]}}]
