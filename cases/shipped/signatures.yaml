title: Two signatures share a variable
model: data.py:signatures
rows:
  encode:
    signature: encode
    calls: {inputs: {x: [1, 2]}, outputs: {y: [3, 6]}}
  decode:
    signature: decode
    calls: {inputs: {code: [3, 6], shift: 10}, outputs: {y: [11, 12]}}
steps: [load, session, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
