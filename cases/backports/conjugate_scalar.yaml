title: Take the conjugate transpose of a scalar
model: kernels.py:conjugate_scalar
calls: {inputs: {real: 1, imaginary: 2}, outputs: {y: -2}}
steps: [load]
expect:
  - step: load
    tf: [..2.1.3, 2.2.0..2.2.2, 2.3.0..2.3.2, 2.4.0..2.4.1]
    outcome: crash
    message: "Check failed: in.dims() >= 2"
    reason: The kernel that conjugates demands two dimensions, and aborts.
