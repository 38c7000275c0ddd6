title: XLA resizes an image from 4×4 to 12×12 bilinearly
links: &reports
  - https://github.com/tensorflow/tensorflow/issues/46447
  - https://github.com/tensorflow/tensorflow/issues/118344
model: compilers.py:bilinear_resize
calls:
  - inputs: {x: [[0, 3, 6, 9], [12, 15, 18, 21], [24, 27, 30, 33], [36, 39, 42, 45]]}
steps: [load, resave, jit_compile, {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}]
requires: {writer: 2.0..}
expect:
  - step: jit_compile
    tf: ..2.8
    outcome: error
    message: half_pixel_centers=True is not yet implemented
    reason: XLA lacks TensorFlow 2's way to place pixels.
  - step: jit_compile
    tf: 2.9..2.21
    outcome: mismatch
    kind: ordinary
    cause: xla_bilinear_resize
    links: *reports
    reason: XLA accepts half-pixel centres, but doubles some pixels that fall right on an input's.
    example:
      inputs: x=np.arange(0, 48, 3, "float32").reshape(1, 4, 4, 1)
      code: tf.image.resize(x, [12, 12])[0, 1, :6, 0]
      right: "[0, 0, 1, 2, 3, 4]"
      prints: "[0. , 0. , 1.0000001, 2.0000002, 6. , 4. ]"
      tf: 2.19.1
  - step: iree
    runtime: {iree: 2023-02}
    outcome: error
    message: illegal op still exists
    reason: The importer has no lowering for the op.
