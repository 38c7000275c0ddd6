title: Decode an empty batch with CTC
model: kernels.py:empty_ctc_batch
calls: {inputs: {logits: {values: [], shape: [2, 0, 3]}, bias: 3}, outputs: {y: 3}}
steps: [load]
expect:
  - step: load
    tf: [2.1.4, 2.2.3, 2.3.3..2.3.4, 2.4.2..]
    outcome: error
    message: inputs must not be empty
    kind: intended
    reason: A patch made the kernel refuse an empty batch, which it used to decode.
