title: Ops with each pair of their attributes
model: attributes.py:export
files: [../ops/op_models.py, ../ops/answers.py, ../ops/drawing.py, ../ops/hinting.py, ../ops/hints.txt]
calls: returned
stateless: true
# Whether oneDNN is on by default depends on the processor. `--device cpu-onednn` turns it on.
requires: {tf: 2.15.., variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
steps: [load, jit_compile]
expect:
  - step: jit_compile
    variant:
      op: EuclideanNorm
      attributes:
        - keep_dims=False axis=[]
        - keep_dims=True axis=[]
    outcome: mismatch
    kind: ordinary
    cause: xla_norm_over_no_axes
    reason: Over an empty list of axes, XLA returns the input with its signs.
    example:
      inputs: x=np.float32([-3, 4])
      code: tf.math.reduce_euclidean_norm(x, [])
      right: "[3, 4]"
      prints: "[-3., 4.]"
      tf: 2.22.1
  - step: load
    variant:
      op: [MaxPoolGradGrad, MaxPoolGradGradV2]
      attributes:
        - padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]
    outcome: mismatch
    kind: ordinary
    cause: pool_second_gradient_zeros
    reason: Where the pool keeps the size of its input, the second gradient is all zeros.
    example:
      inputs: x=np.float32([[[[1], [2]]]]), g=np.float32([[[[3], [4]]]])
      code: >-
        tf.raw_ops.MaxPoolGradGrad(orig_input=x, orig_output=tf.nn.max_pool2d(x, 2, 1, "SAME"), grad=g * 2,
        ksize=[1, 2, 2, 1], strides=[1] * 4, padding="SAME")
      right: "[[[[8], [8]]]]"
      prints: "[[[[0.], [0.]]]]"
      tf: 2.22.1
  - step: jit_compile
    variant:
      op: ResizeBilinearGrad
      dtype: float16
      attributes:
        - align_corners=False half_pixel_centers=False size=[6,8]
        - align_corners=False half_pixel_centers=True size=[5,7]
        - align_corners=False half_pixel_centers=False size=[1,1]
        - align_corners=False half_pixel_centers=True size=[2,3]
        - align_corners=False half_pixel_centers=True size=[6,8]
        - align_corners=False half_pixel_centers=True size=[1,1]
    outcome: mismatch
    kind: ordinary
    cause: xla_half_resize_gradient
    reason: For most sizes, the gradient of a float16 resize is the bytes of its float32 values, read as float16.
    example:
      inputs: g=np.ones([1, 2, 2, 1], np.float32), x=np.ones([1, 1, 2, 1], np.float16)
      code: tf.raw_ops.ResizeBilinearGrad(grads=g, original_image=x)
      right: "[[[[2], [2]]]]"
      prints: "[[[[0.], [2.]]]]"
      tf: 2.22.1
  - step: jit_compile
    variant:
      op: [MaxPool, MaxPoolGrad]
      attributes:
        - padding=EXPLICIT data_format=NHWC strides=[2,3] ksize=[2,2]
        - padding=EXPLICIT data_format=NHWC strides=[1,1] ksize=[3,2]
        - padding=EXPLICIT data_format=NHWC strides=[2,1] ksize=[2,2]
    outcome: error
    message: does not support pooling ops with explicit padding
    reason: XLA has no pooling with explicit padding.
  - step: jit_compile
    variant:
      op: NonMaxSuppressionV4
      attributes:
        - pad_to_max_output_size=False
    outcome: error
    message: requires pad_to_max_output_size
    reason: XLA needs the list to be padded.
  - step: jit_compile
    variant:
      op: TridiagonalSolve
      attributes:
        - partial_pivoting=True perturb_singular=True
        - partial_pivoting=True perturb_singular=False
    outcome: error
    message: does not yet support pivoting
    reason: XLA's solver does not pivot.
  - step: jit_compile
    variant:
      op: Dequantize
      attributes:
        - mode=MIN_FIRST narrow_range=True
        - mode=SCALED narrow_range=False
        - mode=MIN_COMBINED narrow_range=True
        - mode=MIN_FIRST narrow_range=False
        - mode=SCALED narrow_range=True
    outcome: error
    message: [Mode string must be, narrow_range must be false]
    reason: XLA has only the mode MIN_COMBINED, with the full range.
# `nox -s op_rows` writes everything below this line.
sweeps:
  - {op: QuantizeAndDequantizeV2, dtype: float32, attributes: [
     "signed_input=False range_given=False round_mode=HALF_TO_EVEN narrow_range=False axis=-1",
     "signed_input=True range_given=False round_mode=HALF_UP narrow_range=True axis=1",
     "signed_input=False range_given=True round_mode=HALF_UP narrow_range=True axis=-1",
     "signed_input=True range_given=True round_mode=HALF_TO_EVEN narrow_range=False axis=-1",
     "signed_input=False range_given=False round_mode=HALF_TO_EVEN narrow_range=False axis=1",
     "signed_input=False range_given=False round_mode=HALF_TO_EVEN narrow_range=True axis=-1",
     "signed_input=False range_given=False round_mode=HALF_UP narrow_range=False axis=-1"]}
  - {op: QuantizeAndDequantizeV3, dtype: float32, attributes: [
     "signed_input=False range_given=False narrow_range=False axis=-1",
     "signed_input=True range_given=True narrow_range=True axis=1",
     "signed_input=False range_given=False narrow_range=True axis=1",
     "signed_input=True range_given=True narrow_range=False axis=-1",
     "signed_input=False range_given=True narrow_range=False axis=1",
     "signed_input=True range_given=False narrow_range=True axis=-1"]}
  - {op: SparseToDense, dtype: complex64, attributes: [
     "validate_indices=False",
     "validate_indices=True"]}
  - {op: SparseToDense, dtype: float16, attributes: [
     "validate_indices=False",
     "validate_indices=True"]}
  - {op: Conv2D, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,1] dilations=[2,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,3] dilations=[2,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[2,1]",
     "padding=SAME data_format=NHWC strides=[2,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,1] dilations=[1,1]"]}
  - {op: Conv2D, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,1] dilations=[2,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,3] dilations=[2,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[2,1]",
     "padding=SAME data_format=NHWC strides=[2,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,1] dilations=[1,1]"]}
  - {op: Conv2DBackpropInput, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,1] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,1] dilations=[1,1]"]}
  - {op: Conv2DBackpropInput, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,1] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,1] dilations=[1,1]"]}
  - {op: Conv2DBackpropFilter, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,1] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,1] dilations=[1,1]"]}
  - {op: Conv2DBackpropFilter, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,1] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,3] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,1] dilations=[1,1]"]}
  - {op: Conv3D, dtype: float32, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]"]}
  - {op: Conv3D, dtype: float16, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]"]}
  - {op: Conv3DBackpropInputV2, dtype: float32, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]"]}
  - {op: Conv3DBackpropInputV2, dtype: float16, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]"]}
  - {op: Conv3DBackpropFilterV2, dtype: float32, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]"]}
  - {op: Conv3DBackpropFilterV2, dtype: float16, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] dilations=[1,1,1]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] dilations=[1,1,1]"]}
  - {op: DepthwiseConv2dNative, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,2] dilations=[1,1]"]}
  - {op: DepthwiseConv2dNative, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,2] dilations=[1,1]"]}
  - {op: DepthwiseConv2dNativeBackpropInput, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,2] dilations=[1,1]"]}
  - {op: DepthwiseConv2dNativeBackpropInput, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,2] dilations=[1,1]"]}
  - {op: DepthwiseConv2dNativeBackpropFilter, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,2] dilations=[1,1]"]}
  - {op: DepthwiseConv2dNativeBackpropFilter, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=SAME data_format=NHWC strides=[2,2] dilations=[1,1]",
     "padding=VALID data_format=NHWC strides=[1,1] dilations=[1,1]",
     "padding=EXPLICIT data_format=NHWC strides=[2,2] dilations=[1,1]"]}
  - {op: AvgPool, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[3,2]"]}
  - {op: AvgPool, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[3,2]"]}
  - {op: MaxPool, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=EXPLICIT data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=EXPLICIT data_format=NHWC strides=[2,1] ksize=[2,2]"]}
  - {op: MaxPool, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=EXPLICIT data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=EXPLICIT data_format=NHWC strides=[2,1] ksize=[2,2]"]}
  - {op: MaxPoolV2, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[3,2]"]}
  - {op: MaxPoolV2, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[3,2]"]}
  - {op: AvgPoolGrad, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[3,2]"]}
  - {op: AvgPoolGrad, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[3,2]"]}
  - {op: MaxPoolGrad, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=EXPLICIT data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=EXPLICIT data_format=NHWC strides=[2,1] ksize=[2,2]"]}
  - {op: MaxPoolGrad, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=EXPLICIT data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=EXPLICIT data_format=NHWC strides=[1,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=EXPLICIT data_format=NHWC strides=[2,1] ksize=[2,2]"]}
  - {op: MaxPoolGradV2, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[3,2]"]}
  - {op: MaxPoolGradV2, dtype: float16, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[3,2]"]}
  - {op: FusedBatchNormV2, dtype: float32, attributes: [
     "data_format=NHWC is_training=False",
     "data_format=NCHW is_training=True",
     "data_format=NHWC is_training=True",
     "data_format=NCHW is_training=False"]}
  - {op: FusedBatchNormV2, dtype: float16, attributes: [
     "data_format=NHWC is_training=False",
     "data_format=NCHW is_training=True",
     "data_format=NHWC is_training=True",
     "data_format=NCHW is_training=False"]}
  - {op: FusedBatchNormV3, dtype: float32, attributes: [
     "data_format=NHWC is_training=False",
     "data_format=NCHW is_training=True",
     "data_format=NHWC is_training=True",
     "data_format=NCHW is_training=False"]}
  - {op: FusedBatchNormV3, dtype: float16, attributes: [
     "data_format=NHWC is_training=False",
     "data_format=NCHW is_training=True",
     "data_format=NHWC is_training=True",
     "data_format=NCHW is_training=False"]}
  - {op: FusedBatchNormGradV2, dtype: float32, attributes: [
     "data_format=NHWC is_training=False",
     "data_format=NCHW is_training=True",
     "data_format=NHWC is_training=True"]}
  - {op: FusedBatchNormGradV2, dtype: float16, attributes: [
     "data_format=NHWC is_training=False",
     "data_format=NCHW is_training=True",
     "data_format=NHWC is_training=True"]}
  - {op: FusedBatchNormGradV3, dtype: float32, attributes: [
     "data_format=NHWC is_training=False",
     "data_format=NCHW is_training=True",
     "data_format=NHWC is_training=True"]}
  - {op: FusedBatchNormGradV3, dtype: float16, attributes: [
     "data_format=NHWC is_training=False",
     "data_format=NCHW is_training=True",
     "data_format=NHWC is_training=True"]}
  - {op: ExtractImagePatches, dtype: float32, attributes: [
     "padding=SAME strides=[1,1] rates=[1,1]",
     "padding=VALID strides=[2,1] rates=[2,1]",
     "padding=SAME strides=[2,3] rates=[2,1]",
     "padding=VALID strides=[2,3] rates=[1,1]",
     "padding=SAME strides=[2,1] rates=[1,1]",
     "padding=VALID strides=[1,1] rates=[2,1]"]}
  - {op: ExtractImagePatches, dtype: float16, attributes: [
     "padding=SAME strides=[1,1] rates=[1,1]",
     "padding=VALID strides=[2,1] rates=[2,1]",
     "padding=SAME strides=[2,3] rates=[2,1]",
     "padding=VALID strides=[2,3] rates=[1,1]",
     "padding=SAME strides=[2,1] rates=[1,1]",
     "padding=VALID strides=[1,1] rates=[2,1]"]}
  - {op: ResizeBilinearGrad, dtype: float32, attributes: [
     "align_corners=False half_pixel_centers=False size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[5,7]",
     "align_corners=True half_pixel_centers=False size=[2,3]",
     "align_corners=False half_pixel_centers=False size=[1,1]",
     "align_corners=False half_pixel_centers=True size=[2,3]",
     "align_corners=True half_pixel_centers=False size=[5,7]",
     "align_corners=False half_pixel_centers=True size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[1,1]",
     "align_corners=True half_pixel_centers=False size=[6,8]",
     "align_corners=True half_pixel_centers=False size=[1,1]"]}
  - {op: ResizeBilinearGrad, dtype: float16, attributes: [
     "align_corners=False half_pixel_centers=False size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[5,7]",
     "align_corners=True half_pixel_centers=False size=[2,3]",
     "align_corners=False half_pixel_centers=False size=[1,1]",
     "align_corners=False half_pixel_centers=True size=[2,3]",
     "align_corners=True half_pixel_centers=False size=[5,7]",
     "align_corners=False half_pixel_centers=True size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[1,1]",
     "align_corners=True half_pixel_centers=False size=[6,8]",
     "align_corners=True half_pixel_centers=False size=[1,1]"]}
  - {op: All, dtype: bool, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: Any, dtype: bool, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: Cast, dtype: float64, attributes: [
     "Truncate=False",
     "Truncate=True"]}
  - {op: Cast, dtype: float16, attributes: [
     "Truncate=False",
     "Truncate=True"]}
  - {op: TopKV2, dtype: float32, attributes: [
     "sorted=False",
     "sorted=True"]}
  - {op: TopKV2, dtype: float16, attributes: [
     "sorted=False",
     "sorted=True"]}
  - {op: NonMaxSuppressionV4, dtype: float32, attributes: [
     "pad_to_max_output_size=False",
     "pad_to_max_output_size=True"]}
  - {op: SparseMatMul, dtype: float32, attributes: [
     "transpose_a=False transpose_b=False a_is_sparse=False b_is_sparse=False",
     "transpose_a=True transpose_b=True a_is_sparse=True b_is_sparse=True",
     "transpose_a=False transpose_b=False a_is_sparse=True b_is_sparse=True",
     "transpose_a=True transpose_b=True a_is_sparse=False b_is_sparse=False",
     "transpose_a=False transpose_b=True a_is_sparse=False b_is_sparse=True",
     "transpose_a=True transpose_b=False a_is_sparse=True b_is_sparse=False"]}
  - {op: MatrixInverse, dtype: float32, attributes: [
     "adjoint=False",
     "adjoint=True"]}
  - {op: MatrixInverse, dtype: float16, attributes: [
     "adjoint=False",
     "adjoint=True"]}
  - {op: MatrixSolve, dtype: float32, attributes: [
     "adjoint=False",
     "adjoint=True"]}
  - {op: Svd, dtype: float32, attributes: [
     "compute_uv=False full_matrices=False",
     "compute_uv=True full_matrices=True",
     "compute_uv=False full_matrices=True",
     "compute_uv=True full_matrices=False"]}
  - {op: SelfAdjointEigV2, dtype: float32, attributes: [
     "compute_v=False",
     "compute_v=True"]}
  - {op: TridiagonalSolve, dtype: float32, attributes: [
     "partial_pivoting=False perturb_singular=False",
     "partial_pivoting=True perturb_singular=True",
     "partial_pivoting=True perturb_singular=False"]}
  - {op: MaxPoolGradGrad, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[3,2]"]}
  - {op: MaxPoolGradGradV2, dtype: float32, attributes: [
     "padding=SAME data_format=NHWC strides=[1,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[2,1] ksize=[3,2]",
     "padding=SAME data_format=NHWC strides=[2,3] ksize=[3,2]",
     "padding=VALID data_format=NHWC strides=[2,3] ksize=[2,2]",
     "padding=SAME data_format=NHWC strides=[2,1] ksize=[2,2]",
     "padding=VALID data_format=NHWC strides=[1,1] ksize=[3,2]"]}
  - {op: AvgPool3D, dtype: float32, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] ksize=[2,2,2]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] ksize=[1,3,2]",
     "padding=SAME data_format=NDHWC strides=[1,1,1] ksize=[1,3,2]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] ksize=[2,2,2]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] ksize=[2,2,2]"]}
  - {op: MaxPool3D, dtype: float32, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] ksize=[2,2,2]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] ksize=[1,3,2]",
     "padding=SAME data_format=NDHWC strides=[1,1,1] ksize=[1,3,2]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] ksize=[2,2,2]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] ksize=[2,2,2]"]}
  - {op: AvgPool3DGrad, dtype: float32, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] ksize=[2,2,2]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] ksize=[1,3,2]",
     "padding=SAME data_format=NDHWC strides=[1,1,1] ksize=[1,3,2]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] ksize=[2,2,2]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] ksize=[2,2,2]"]}
  - {op: MaxPool3DGrad, dtype: float32, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] ksize=[2,2,2]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] ksize=[1,3,2]",
     "padding=SAME data_format=NDHWC strides=[1,1,1] ksize=[1,3,2]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] ksize=[2,2,2]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] ksize=[2,2,2]"]}
  - {op: MaxPool3DGradGrad, dtype: float32, attributes: [
     "padding=SAME data_format=NDHWC strides=[1,1,1] ksize=[2,2,2]",
     "padding=VALID data_format=NDHWC strides=[2,1,2] ksize=[1,3,2]",
     "padding=SAME data_format=NDHWC strides=[1,1,1] ksize=[1,3,2]",
     "padding=SAME data_format=NDHWC strides=[2,1,2] ksize=[2,2,2]",
     "padding=VALID data_format=NDHWC strides=[1,1,1] ksize=[2,2,2]"]}
  - {op: FusedBatchNorm, dtype: float32, attributes: [
     "data_format=NHWC is_training=False",
     "data_format=NCHW is_training=True",
     "data_format=NHWC is_training=True",
     "data_format=NCHW is_training=False"]}
  - {op: FusedBatchNormGrad, dtype: float32, attributes: [
     "data_format=NHWC is_training=False",
     "data_format=NCHW is_training=True",
     "data_format=NHWC is_training=True"]}
  - {op: FakeQuantWithMinMaxArgs, dtype: float32, attributes: [
     "narrow_range=False",
     "narrow_range=True"]}
  - {op: FakeQuantWithMinMaxVars, dtype: float32, attributes: [
     "narrow_range=False",
     "narrow_range=True"]}
  - {op: FakeQuantWithMinMaxArgsGradient, dtype: float32, attributes: [
     "narrow_range=False",
     "narrow_range=True"]}
  - {op: FakeQuantWithMinMaxVarsGradient, dtype: float32, attributes: [
     "narrow_range=False",
     "narrow_range=True"]}
  - {op: Equal, dtype: float32, attributes: [
     "incompatible_shape_error=False",
     "incompatible_shape_error=True"]}
  - {op: Equal, dtype: float16, attributes: [
     "incompatible_shape_error=False",
     "incompatible_shape_error=True"]}
  - {op: NotEqual, dtype: float32, attributes: [
     "incompatible_shape_error=False",
     "incompatible_shape_error=True"]}
  - {op: NotEqual, dtype: float16, attributes: [
     "incompatible_shape_error=False",
     "incompatible_shape_error=True"]}
  - {op: Sum, dtype: float32, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: Sum, dtype: float16, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: Prod, dtype: float32, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: Prod, dtype: float16, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: Mean, dtype: float32, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: Mean, dtype: float16, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: BatchMatMul, dtype: float32, attributes: [
     "adj_x=False adj_y=False",
     "adj_x=True adj_y=True",
     "adj_x=False adj_y=True",
     "adj_x=True adj_y=False"]}
  - {op: BatchMatMul, dtype: float16, attributes: [
     "adj_x=False adj_y=False",
     "adj_x=True adj_y=True",
     "adj_x=False adj_y=True",
     "adj_x=True adj_y=False"]}
  - {op: BatchMatMulV2, dtype: float32, attributes: [
     "adj_x=False adj_y=False",
     "adj_x=True adj_y=True",
     "adj_x=False adj_y=True",
     "adj_x=True adj_y=False"]}
  - {op: BatchMatMulV2, dtype: float16, attributes: [
     "adj_x=False adj_y=False",
     "adj_x=True adj_y=True",
     "adj_x=False adj_y=True",
     "adj_x=True adj_y=False"]}
  - {op: MatrixDiagV3, dtype: float32, attributes: [
     "align=LEFT_RIGHT",
     "align=RIGHT_LEFT",
     "align=LEFT_LEFT",
     "align=RIGHT_RIGHT"]}
  - {op: MatrixDiagV3, dtype: float16, attributes: [
     "align=LEFT_RIGHT",
     "align=RIGHT_LEFT",
     "align=LEFT_LEFT",
     "align=RIGHT_RIGHT"]}
  - {op: MatrixDiagPartV3, dtype: float32, attributes: [
     "align=LEFT_RIGHT",
     "align=RIGHT_LEFT",
     "align=LEFT_LEFT",
     "align=RIGHT_RIGHT"]}
  - {op: MatrixDiagPartV3, dtype: float16, attributes: [
     "align=LEFT_RIGHT",
     "align=RIGHT_LEFT",
     "align=LEFT_LEFT",
     "align=RIGHT_RIGHT"]}
  - {op: MatrixSetDiagV3, dtype: float32, attributes: [
     "align=LEFT_RIGHT",
     "align=RIGHT_LEFT",
     "align=LEFT_LEFT",
     "align=RIGHT_RIGHT"]}
  - {op: MatrixSetDiagV3, dtype: float16, attributes: [
     "align=LEFT_RIGHT",
     "align=RIGHT_LEFT",
     "align=LEFT_LEFT",
     "align=RIGHT_RIGHT"]}
  - {op: ExpandDims, dtype: float32, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: ExpandDims, dtype: float16, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: Pack, dtype: float32, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: Pack, dtype: float16, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: Unpack, dtype: float32, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: Unpack, dtype: float16, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: Concat, dtype: float32, attributes: [
     "concat_dim=0",
     "concat_dim=-1",
     "concat_dim=-2"]}
  - {op: Concat, dtype: float16, attributes: [
     "concat_dim=0",
     "concat_dim=-1",
     "concat_dim=-2"]}
  - {op: ConcatV2, dtype: float32, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: ConcatV2, dtype: float16, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: Split, dtype: float32, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: Split, dtype: float16, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: SplitV, dtype: float32, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: SplitV, dtype: float16, attributes: [
     "axis=0",
     "axis=-1",
     "axis=-2"]}
  - {op: ReverseV2, dtype: float32, attributes: [
     "axis=[-1]",
     "axis=[0,-2]",
     "axis=[]"]}
  - {op: ReverseV2, dtype: float16, attributes: [
     "axis=[-1]",
     "axis=[0,-2]",
     "axis=[]"]}
  - {op: ReverseSequence, dtype: float32, attributes: [
     "seq_dim=1 batch_dim=0",
     "seq_dim=2 batch_dim=1",
     "seq_dim=2 batch_dim=0"]}
  - {op: ReverseSequence, dtype: float16, attributes: [
     "seq_dim=1 batch_dim=0",
     "seq_dim=2 batch_dim=1",
     "seq_dim=2 batch_dim=0"]}
  - {op: Roll, dtype: float32, attributes: [
     "axis=0 shift=1",
     "axis=-1 shift=-5",
     "axis=-2 shift=1",
     "axis=0 shift=-5",
     "axis=-1 shift=1",
     "axis=-2 shift=-5"]}
  - {op: Roll, dtype: float16, attributes: [
     "axis=0 shift=1",
     "axis=-1 shift=-5",
     "axis=-2 shift=1",
     "axis=0 shift=-5",
     "axis=-1 shift=1",
     "axis=-2 shift=-5"]}
  - {op: MirrorPad, dtype: float32, attributes: [
     "mode=REFLECT",
     "mode=SYMMETRIC"]}
  - {op: MirrorPad, dtype: float16, attributes: [
     "mode=REFLECT",
     "mode=SYMMETRIC"]}
  - {op: Gather, dtype: float32, attributes: [
     "validate_indices=False",
     "validate_indices=True"]}
  - {op: Gather, dtype: float16, attributes: [
     "validate_indices=False",
     "validate_indices=True"]}
  - {op: GatherV2, dtype: float32, attributes: [
     "axis=1 batch_dims=0",
     "axis=-1 batch_dims=1",
     "axis=-2 batch_dims=-1",
     "axis=1 batch_dims=1",
     "axis=1 batch_dims=-1",
     "axis=-1 batch_dims=0",
     "axis=-1 batch_dims=-1",
     "axis=-2 batch_dims=0",
     "axis=-2 batch_dims=1"]}
  - {op: GatherV2, dtype: float16, attributes: [
     "axis=1 batch_dims=0",
     "axis=-1 batch_dims=1",
     "axis=-2 batch_dims=-1",
     "axis=1 batch_dims=1",
     "axis=1 batch_dims=-1",
     "axis=-1 batch_dims=0",
     "axis=-1 batch_dims=-1",
     "axis=-2 batch_dims=0",
     "axis=-2 batch_dims=1"]}
  - {op: OneHot, dtype: float32, attributes: [
     "axis=0",
     "axis=1",
     "axis=-1"]}
  - {op: OneHot, dtype: float16, attributes: [
     "axis=0",
     "axis=1",
     "axis=-1"]}
  - {op: SpaceToDepth, dtype: float32, attributes: [
     "data_format=NHWC"]}
  - {op: SpaceToDepth, dtype: float16, attributes: [
     "data_format=NHWC"]}
  - {op: DepthToSpace, dtype: float32, attributes: [
     "data_format=NHWC"]}
  - {op: DepthToSpace, dtype: float16, attributes: [
     "data_format=NHWC"]}
  - {op: BiasAdd, dtype: float32, attributes: [
     "data_format=NHWC",
     "data_format=NCHW"]}
  - {op: BiasAdd, dtype: float16, attributes: [
     "data_format=NHWC",
     "data_format=NCHW"]}
  - {op: BiasAddGrad, dtype: float32, attributes: [
     "data_format=NHWC",
     "data_format=NCHW"]}
  - {op: BiasAddGrad, dtype: float16, attributes: [
     "data_format=NHWC",
     "data_format=NCHW"]}
  - {op: TensorListSetItem, dtype: float32, attributes: [
     "resize_if_index_out_of_bounds=False",
     "resize_if_index_out_of_bounds=True"]}
  - {op: TensorListSetItem, dtype: float16, attributes: [
     "resize_if_index_out_of_bounds=False",
     "resize_if_index_out_of_bounds=True"]}
  - {op: Max, dtype: float32, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: Max, dtype: float16, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: Min, dtype: float32, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: Min, dtype: float16, attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: ArgMax, dtype: float32, attributes: [
     "dimension=0",
     "dimension=-1",
     "dimension=-2"]}
  - {op: ArgMax, dtype: float16, attributes: [
     "dimension=0",
     "dimension=-1",
     "dimension=-2"]}
  - {op: ArgMin, dtype: float32, attributes: [
     "dimension=0",
     "dimension=-1",
     "dimension=-2"]}
  - {op: ArgMin, dtype: float16, attributes: [
     "dimension=0",
     "dimension=-1",
     "dimension=-2"]}
  - {op: Cumsum, dtype: float32, attributes: [
     "exclusive=False reverse=False axis=0",
     "exclusive=True reverse=True axis=-1",
     "exclusive=False reverse=True axis=-2",
     "exclusive=True reverse=False axis=-2",
     "exclusive=False reverse=False axis=-1",
     "exclusive=True reverse=True axis=0"]}
  - {op: Cumsum, dtype: float16, attributes: [
     "exclusive=False reverse=False axis=0",
     "exclusive=True reverse=True axis=-1",
     "exclusive=False reverse=True axis=-2",
     "exclusive=True reverse=False axis=-2",
     "exclusive=False reverse=False axis=-1",
     "exclusive=True reverse=True axis=0"]}
  - {op: Cumprod, dtype: float32, attributes: [
     "exclusive=False reverse=False axis=0",
     "exclusive=True reverse=True axis=-1",
     "exclusive=False reverse=True axis=-2",
     "exclusive=True reverse=False axis=-2",
     "exclusive=False reverse=False axis=-1",
     "exclusive=True reverse=True axis=0"]}
  - {op: Cumprod, dtype: float16, attributes: [
     "exclusive=False reverse=False axis=0",
     "exclusive=True reverse=True axis=-1",
     "exclusive=False reverse=True axis=-2",
     "exclusive=True reverse=False axis=-2",
     "exclusive=False reverse=False axis=-1",
     "exclusive=True reverse=True axis=0"]}
  - {op: ResizeNearestNeighbor, dtype: float32, attributes: [
     "align_corners=False half_pixel_centers=False size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[5,7]",
     "align_corners=True half_pixel_centers=False size=[2,3]",
     "align_corners=False half_pixel_centers=False size=[1,1]",
     "align_corners=False half_pixel_centers=True size=[2,3]",
     "align_corners=True half_pixel_centers=False size=[5,7]",
     "align_corners=False half_pixel_centers=True size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[1,1]",
     "align_corners=True half_pixel_centers=False size=[6,8]",
     "align_corners=True half_pixel_centers=False size=[1,1]"]}
  - {op: ResizeNearestNeighbor, dtype: float16, attributes: [
     "align_corners=False half_pixel_centers=False size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[5,7]",
     "align_corners=True half_pixel_centers=False size=[2,3]",
     "align_corners=False half_pixel_centers=False size=[1,1]",
     "align_corners=False half_pixel_centers=True size=[2,3]",
     "align_corners=True half_pixel_centers=False size=[5,7]",
     "align_corners=False half_pixel_centers=True size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[1,1]",
     "align_corners=True half_pixel_centers=False size=[6,8]",
     "align_corners=True half_pixel_centers=False size=[1,1]"]}
  - {op: EuclideanNorm, dtype: float32, tf: 2.22.., attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: EuclideanNorm, dtype: float16, tf: 2.22.., attributes: [
     "keep_dims=False axis=-1",
     "keep_dims=True axis=[0,-2]",
     "keep_dims=False axis=[]",
     "keep_dims=False axis=[0,-2]",
     "keep_dims=True axis=-1",
     "keep_dims=True axis=[]"]}
  - {op: CumulativeLogsumexp, dtype: float32, attributes: [
     "exclusive=False reverse=False axis=0",
     "exclusive=True reverse=True axis=-1",
     "exclusive=False reverse=True axis=-2",
     "exclusive=True reverse=False axis=-2",
     "exclusive=False reverse=False axis=-1",
     "exclusive=True reverse=True axis=0"]}
  - {op: CumulativeLogsumexp, dtype: float16, attributes: [
     "exclusive=False reverse=False axis=0",
     "exclusive=True reverse=True axis=-1",
     "exclusive=False reverse=True axis=-2",
     "exclusive=True reverse=False axis=-2",
     "exclusive=False reverse=False axis=-1",
     "exclusive=True reverse=True axis=0"]}
  - {op: DenseBincount, dtype: float32, attributes: [
     "binary_output=False",
     "binary_output=True"]}
  - {op: ApproxTopK, dtype: float32, attributes: [
     "is_max_k=True"]}
  - {op: ApproxTopK, dtype: float16, attributes: [
     "is_max_k=True"]}
  - {op: UniqueV2, dtype: float32, attributes: [
     "axis=[0]",
     "axis=[-1]"]}
  - {op: UniqueV2, dtype: float16, attributes: [
     "axis=[0]",
     "axis=[-1]"]}
  - {op: MatMul, dtype: float32, attributes: [
     "transpose_a=False transpose_b=False",
     "transpose_a=True transpose_b=True",
     "transpose_a=False transpose_b=True",
     "transpose_a=True transpose_b=False"]}
  - {op: MatMul, dtype: float16, attributes: [
     "transpose_a=False transpose_b=False",
     "transpose_a=True transpose_b=True",
     "transpose_a=False transpose_b=True",
     "transpose_a=True transpose_b=False"]}
  - {op: BatchMatMulV3, dtype: float32, attributes: [
     "adj_x=False adj_y=False",
     "adj_x=True adj_y=True",
     "adj_x=False adj_y=True",
     "adj_x=True adj_y=False"]}
  - {op: MatrixTriangularSolve, dtype: float32, attributes: [
     "lower=False adjoint=False",
     "lower=True adjoint=True",
     "lower=False adjoint=True",
     "lower=True adjoint=False"]}
  - {op: Qr, dtype: float32, attributes: [
     "full_matrices=False",
     "full_matrices=True"]}
  - {op: Qr, dtype: float16, attributes: [
     "full_matrices=False",
     "full_matrices=True"]}
  - {op: MirrorPadGrad, dtype: float32, attributes: [
     "mode=REFLECT",
     "mode=SYMMETRIC"]}
  - {op: MirrorPadGrad, dtype: float16, attributes: [
     "mode=REFLECT",
     "mode=SYMMETRIC"]}
  - {op: Conv, dtype: float32, attributes: [
     "padding=SAME data_format=CHANNELS_LAST strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=CHANNELS_LAST strides=[2,1] dilations=[2,1]",
     "padding=EXPLICIT data_format=CHANNELS_LAST strides=[2,3] dilations=[1,1]",
     "padding=SAME data_format=CHANNELS_LAST strides=[2,3] dilations=[2,1]",
     "padding=EXPLICIT data_format=CHANNELS_LAST strides=[1,1] dilations=[2,1]",
     "padding=SAME data_format=CHANNELS_LAST strides=[2,1] dilations=[1,1]",
     "padding=VALID data_format=CHANNELS_LAST strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=CHANNELS_LAST strides=[2,3] dilations=[1,1]",
     "padding=EXPLICIT data_format=CHANNELS_LAST strides=[2,1] dilations=[1,1]"]}
  - {op: Conv, dtype: float16, attributes: [
     "padding=SAME data_format=CHANNELS_LAST strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=CHANNELS_LAST strides=[2,1] dilations=[2,1]",
     "padding=EXPLICIT data_format=CHANNELS_LAST strides=[2,3] dilations=[1,1]",
     "padding=SAME data_format=CHANNELS_LAST strides=[2,3] dilations=[2,1]",
     "padding=EXPLICIT data_format=CHANNELS_LAST strides=[1,1] dilations=[2,1]",
     "padding=SAME data_format=CHANNELS_LAST strides=[2,1] dilations=[1,1]",
     "padding=VALID data_format=CHANNELS_LAST strides=[1,1] dilations=[1,1]",
     "padding=VALID data_format=CHANNELS_LAST strides=[2,3] dilations=[1,1]",
     "padding=EXPLICIT data_format=CHANNELS_LAST strides=[2,1] dilations=[1,1]"]}
  - {op: ResizeBilinear, dtype: float32, attributes: [
     "align_corners=False half_pixel_centers=False size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[5,7]",
     "align_corners=True half_pixel_centers=False size=[2,3]",
     "align_corners=False half_pixel_centers=False size=[1,1]",
     "align_corners=False half_pixel_centers=True size=[2,3]",
     "align_corners=True half_pixel_centers=False size=[5,7]",
     "align_corners=False half_pixel_centers=True size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[1,1]",
     "align_corners=True half_pixel_centers=False size=[6,8]",
     "align_corners=True half_pixel_centers=False size=[1,1]"]}
  - {op: ResizeBilinear, dtype: float16, attributes: [
     "align_corners=False half_pixel_centers=False size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[5,7]",
     "align_corners=True half_pixel_centers=False size=[2,3]",
     "align_corners=False half_pixel_centers=False size=[1,1]",
     "align_corners=False half_pixel_centers=True size=[2,3]",
     "align_corners=True half_pixel_centers=False size=[5,7]",
     "align_corners=False half_pixel_centers=True size=[6,8]",
     "align_corners=False half_pixel_centers=True size=[1,1]",
     "align_corners=True half_pixel_centers=False size=[6,8]",
     "align_corners=True half_pixel_centers=False size=[1,1]"]}
  - {op: FakeQuantWithMinMaxVarsPerChannel, dtype: float32, attributes: [
     "narrow_range=False",
     "narrow_range=True"]}
  - {op: FakeQuantWithMinMaxVarsPerChannelGradient, dtype: float32, attributes: [
     "narrow_range=False",
     "narrow_range=True"]}
  - {op: QuantizeAndDequantizeV4, dtype: float32, attributes: [
     "signed_input=False range_given=False round_mode=HALF_TO_EVEN narrow_range=False axis=-1",
     "signed_input=True range_given=False round_mode=HALF_UP narrow_range=True axis=1",
     "signed_input=False range_given=True round_mode=HALF_UP narrow_range=True axis=-1",
     "signed_input=True range_given=True round_mode=HALF_TO_EVEN narrow_range=False axis=-1",
     "signed_input=False range_given=False round_mode=HALF_TO_EVEN narrow_range=False axis=1",
     "signed_input=False range_given=False round_mode=HALF_TO_EVEN narrow_range=True axis=-1",
     "signed_input=False range_given=False round_mode=HALF_UP narrow_range=False axis=-1"]}
  - {op: Dequantize, dtype: uint8, attributes: [
     "mode=MIN_COMBINED narrow_range=False",
     "mode=MIN_FIRST narrow_range=True",
     "mode=SCALED narrow_range=False",
     "mode=MIN_COMBINED narrow_range=True",
     "mode=MIN_FIRST narrow_range=False",
     "mode=SCALED narrow_range=True"]}
