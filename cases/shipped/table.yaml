title: Look words up in a hash table
model: data.py:table
sweep: {kind: [static, buckets, mutable]}
calls:
  - inputs: {x: [dog, emu, cat]}
    outputs: {y: [1, 2, 0]}
steps: [load, session, resave]
