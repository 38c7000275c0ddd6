title: Shuffle a scalar under XLA
links: [https://github.com/advisories/GHSA-gf97-q72m-7579]
model: kernels.py:shuffle_scalar
calls: {inputs: {x: 2}, outputs: {y: 2}}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: jit_compile
    tf: 2.6..2.11.0
    outcome: crash
    message: SIGSEGV
    reason: XLA's kernel reads the first dimension of a value that has none.
