title: A signature adds to a variable, call after call
model: data.py:accumulator
calls:
  - inputs: {x: [1, 1]}
    outputs: {y: [2, 3]}
  - inputs: {x: [10, 20]}
    outputs: {y: [12, 23]}
steps: [load, session, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: save
    device: cpu-mirrored
    outcome: error
    message: uses distributed variables
    reason: A traced function that updates a mirrored variable cannot be saved as a signature.
