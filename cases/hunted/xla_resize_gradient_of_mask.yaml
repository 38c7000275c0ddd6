title: XLA takes the gradient of a resize for the images that a mask lets through
model: ../support/one_line.py:export
params: &line
  inputs: x=np.float32([[[[1]], [[2]]], [[[3]], [[4]]]]), keep=np.array([True, False])
  code: tf.raw_ops.ResizeBilinearGrad(grads=tf.boolean_mask(x, keep), original_image=tf.boolean_mask(x, keep)[:, :1])
  right: "[[[[3.0]]]]"
calls: returned
ops: [boolean_mask, [resize_gradient, conv2d, sigmoid, batch_norm]]
like: tf.image.resize
steps: [load, resave, jit_compile]
expect:
  - step: jit_compile
    tf: 2.14..
    outcome: mismatch
    kind: ordinary
    cause: xla_resize_gradient_of_mask
    reason: The gradient has as many images as the batch had before the mask.
    example:
      <<: *line
      prints: "[[[[3.]]], [[[3.]]]]"
      tf: 2.22.1
  - step: jit_compile
    tf: ..2.7
    outcome: error
    message: [not compilable, No registered 'Where']
    reason: XLA has no kernel for Where.
  - step: jit_compile
    tf: 2.8..2.13
    outcome: error
    message: is not yet implemented
    reason: XLA has this gradient only with aligned corners.
