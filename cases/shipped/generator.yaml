title: A random generator goes on from its saved state
model: data.py:generator
calls: [{inputs: {x: [1, 2]}}, {inputs: {x: [1, 2]}}]
steps: [load, session, resave]
requires: {writer: 2.2..}
