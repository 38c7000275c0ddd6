title: A variable is split across checkpoint shards
model: data.py:sharded
calls:
  - inputs: {ids: [0, 500, 999]}
    outputs: {y: [[0, 1, 2], [1500, 1501, 1502], [2997, 2998, 2999]]}
steps: [load, session, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {writer: 2.16..}
