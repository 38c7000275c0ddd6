title: StringLookup keeps its vocabulary
model: preprocessing.py:string_lookup
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: [[cat], [the dog], ["The cat, the hat"]]}
