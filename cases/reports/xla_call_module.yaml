title: Run StableHLO that a model holds in an XlaCallModule
links: [https://github.com/google-research/perch-hoplite/issues/35]
model: kernels.py:call_module
sweep: {payload: [oldest, newest]}
calls: {inputs: {x: [1, 2]}, outputs: {y: [2, 4]}}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {tf: 2.12.., writer: 2.14..}
