title: Re-save a model whose lookup table comes from a text file
links: [https://github.com/tensorflow/tensorflow/issues/46456]
model: loading.py:table_from_file
calls:
  - inputs: {x: [capybara, emu, bison]}
    outputs: {y: [2, -1, 1]}
steps: [load, resave]
expect:
  - step: resave
    tf: ..2.4
    outcome: error
    message: No such file or directory
    reason: The copy points to the asset of the first model, and has none of its own.
