title: Hashing gives the same bins
model: preprocessing.py:hashing
saves: keras
requires: {tf: 2.16..}
calls:
  - inputs: {x: [[cat], [the dog], ["The cat, the hat"]]}
