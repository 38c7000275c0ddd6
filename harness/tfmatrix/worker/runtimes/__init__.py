"""The worker's half of each runtime: `load`, and `convert` if it needs another format.

`load(job)` returns a function from a call to its outputs. `convert(job)` leaves folders, which
`load` then gets as its inputs. Each announces a phase before the runtime's own code starts.

The loader of a format also has `watch`, which is `load` with some tensors reported while the model
runs. Its last argument says that XLA may compile as usual, since none lies in a compiled function.
"""
