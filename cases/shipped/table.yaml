title: Look words up in a hash table
model: data.py:table
sweep: {kind: [static, buckets, mutable]}
calls:
  - inputs: {x: [dog, emu, cat]}
    outputs: {y: [1, 2, 0]}
steps: [load, session, resave]
expect:
  - step: resave
    tf: 2.5..2.13
    variant: {kind: mutable}
    outcome: mismatch
    message: became int64 of any shape
    kind: other
    cause: lookup_loses_its_shape
    reason: The loaded table's lookup has lost its output shape, and so has the copy's signature.
  - step: save
    tf: ..2.3
    variant: {kind: mutable}
    outcome: error
    message: Attempting to capture an EagerTensor
    reason: Saving makes the table again in a graph, which cannot take its eager empty key.
