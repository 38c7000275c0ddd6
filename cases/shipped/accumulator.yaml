title: A signature adds to a variable, call after call
model: data.py:accumulator
calls:
  - inputs: {x: [1, 1]}
    outputs: {y: [2, 3]}
  - inputs: {x: [10, 20]}
    outputs: {y: [12, 23]}
steps: [load, session, resave, jit_compile]
