title: Take the conjugate transpose of a scalar
model: kernels.py:conjugate_scalar
calls: {inputs: {real: 1, imaginary: 2}, outputs: {y: -2}}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
expect:
  - step: load
    tf: [..2.1.3, 2.2.0..2.2.2, 2.3.0..2.3.2, 2.4.0..2.4.1]
    outcome: crash
    message: "Check failed: in.dims() >= 2"
    reason: The kernel that conjugates demands two dimensions, and aborts.
  - step: iree
    runtime: {iree: 2023-02}
    outcome: error
    message: illegal op still exists
    reason: The importer has no lowering for the op.
  - step: resave
    tf: [..2.1.3, 2.2.0..2.2.2, 2.3.0..2.3.2, 2.4.0..2.4.1]
    outcome: crash
    message: 'Check failed: in.dims() >= 2'
    reason: The copy calls the same kernel.
