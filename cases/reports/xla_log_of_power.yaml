title: XLA keeps the NaN in the logarithm of a negative number's power
links: &reports [https://github.com/tensorflow/tensorflow/issues/57744]
model: compilers.py:log_of_power
calls:
  - inputs: {x: [-1.5, 2]}
    outputs: {y: [.nan, 1.3862944]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: jit_compile
    tf: 2.1..2.22
    outcome: mismatch
    kind: nonfinite
    cause: xla_log_of_power
    links: *reports
    reason: XLA computes x * log(abs(x)), which is finite where the power is NaN.
