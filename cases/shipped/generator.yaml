title: A random generator goes on from its saved state
model: data.py:generator
calls: [{inputs: {x: [1, 2]}}, {inputs: {x: [1, 2]}}]
steps: [load, session, resave]
requires: {writer: 2.2..}
expect:
  - step: save
    device: cpu-mirrored
    outcome: error
    message: uses distributed variables
    reason: A traced function that updates a mirrored variable cannot be saved as a signature.
