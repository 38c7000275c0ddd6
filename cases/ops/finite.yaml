title: Every XLA op on finite inputs, ordinary and extreme
model: generated.py:finite
files: [hints.txt]
calls: returned
stateless: true
# Whether oneDNN is on by default depends on the processor. `--device cpu-onednn` turns it on.
requires: {variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
steps: [load, jit_compile]
expect:
  - step: jit_compile
    variant: {op: ConjugateTranspose, dtype: float32}
    outcome: mismatch
    kind: ordinary
    cause: xla_conjugate_of_reals
    reason: XLA conjugates real numbers too. The result is complex, and its bytes are read as real.
    example:
      inputs: x=np.float32([[1, 2], [3, 4]])
      code: tf.raw_ops.ConjugateTranspose(x=x, perm=[1, 0])
      right: "[[1, 3], [2, 4]]"
      prints: "[[ 1., -0.], [ 3., -0.]]"
      tf: 2.22.1
  - step: jit_compile
    variant: {op: ConjugateTranspose, dtype: [float16, int32]}
    outcome: error
    message: [Complex component type, to be floating or complex]
    reason: XLA conjugates real numbers too, and has no complex type for these.
  - step: jit_compile
    tf: ..2.22
    variant: {op: SelfAdjointEigV2, dtype: complex64}
    outcome: mismatch
    kind: ordinary
    cause: xla_complex_eigenvalues
    reason: XLA gives real eigenvalues, whose bytes are read as complex.
    example:
      inputs: x=np.complex64([[2, 1j], [-1j, 2]])
      code: tf.linalg.eigh(x)[0]
      right: "[1, 3]"
      varies: true
      prints: "[1.0000000e+00+3.j, 2.6561593e-21+0.j]"
      tf: 2.22.1
  - step: jit_compile
    variant: {op: [ReciprocalGrad, RsqrtGrad, SqrtGrad], dtype: complex64}
    outcome: mismatch
    kind: ordinary
    cause: xla_complex_gradients
    reason: XLA's formula for the gradient leaves out the complex conjugate.
    example:
      inputs: x=np.full(16, 1j, "complex64"), y=np.full(16, 1, "complex64")
      code: tf.raw_ops.SqrtGrad(y=x, dy=y)[:1]
      right: "[0.5j]"
      prints: "[0.-0.5j]"
      tf: 2.22.1
  - step: load
    tf: 2.17..2.21
    variant: {op: Round, dtype: [int32, int64]}
    outcome: mismatch
    kind: ordinary
    cause: round_of_integers
    reason: The kernel gives zero for every integer. `tf.round` does not call it for integers.
    example:
      inputs: x=np.full(16, 7, "int32")
      code: tf.raw_ops.Round(x=x)[:1]
      right: "[7]"
      prints: "[0]"
      tf: 2.19.1
  - step: jit_compile
    variant: {op: ResizeNearestNeighbor, dtype: int32}
    outcome: mismatch
    kind: extreme
    cause: xla_resize_of_integers
    reason: XLA resizes in float32, which rounds integers above 2^24.
    example:
      inputs: x=np.full([1, 2, 2, 1], 2**24 + 1, "int32")
      code: tf.raw_ops.ResizeNearestNeighbor(images=x, size=[2, 3], align_corners=True)[0, 0, 0]
      right: "[2**24 + 1]"
      prints: "[16777216]"
      tf: 2.22.1
  - step: load
    tf: ..2.5
    variant: {op: FloorDiv, dtype: [int32, int64, int8]}
    outcome: mismatch
    kind: extreme
    cause: floor_division_overflows
    reason: For operands of different signs it computes |x| + |y| - 1, which overflows.
    example:
      inputs: x=np.full(16, 1 - 2**31, "int32"), y=np.full(16, 2**31 - 1, "int32")
      code: tf.raw_ops.FloorDiv(x=x, y=y)[:1]
      right: "[-1]"
      prints: "[0]"
      tf: 2.4.4
  - step: jit_compile
    tf: ..2.5
    variant: {op: FloorDiv, dtype: [int32, int64, int8]}
    outcome: mismatch
    kind: extreme
    cause: floor_division_overflows
    reason: For operands of different signs it computes |x| + |y| - 1, which overflows.
  - step: load
    only:
      - {op: AvgPool}
      - {op: Mean, dtype: [float32, float16, complex64]}
    outcome: mismatch
    kind: extreme
    cause: mean_overflows
    reason: The sum overflows before it is divided, although the mean is in range.
    example:
      inputs: x=np.float16([60000, 60000])
      code: tf.raw_ops.Mean(input=x, axis=0)
      right: "60000"
      prints: inf
      tf: 2.22.1
  - step: jit_compile
    only:
      - {op: AvgPool, dtype: float32}
      - {op: Mean, dtype: [float32, complex64]}
      - {op: Mean, dtype: int32, tf: ..2.21}
    outcome: mismatch
    kind: extreme
    cause: xla_mean_overflows
    reason: The sum overflows before it is divided, although the mean is in range.
    example:
      inputs: x=np.float32([3e38, 3e38])
      code: tf.reduce_mean(x)
      right: "3e38"
      prints: inf
      tf: 2.22.1
  - step: load
    variant: {op: EuclideanNorm}
    outcome: mismatch
    kind: extreme
    cause: norm_overflows
    reason: The squares overflow or underflow, although the norm is in range.
    example:
      inputs: x=np.float16([300, 400])
      code: tf.math.reduce_euclidean_norm(x)
      right: "500"
      prints: inf
      tf: 2.22.1
  - step: jit_compile
    variant: {op: EuclideanNorm, dtype: [float32, complex64]}
    outcome: mismatch
    kind: extreme
    cause: norm_overflows
    reason: The squares overflow or underflow, although the norm is in range.
  - step: load
    tf: ..2.22
    variant: {op: Qr}
    outcome: mismatch
    kind: extreme
    cause: qr_overflows
    reason: The QR decomposition squares the elements of a column, which overflows or underflows.
    example:
      inputs: x=np.float16([[300, 0], [400, 500]])
      code: tf.abs(tf.linalg.diag_part(tf.linalg.qr(x)[1]))
      right: "[500, 300]"
      prints: "[inf, nan]"
      tf: 2.22.1
  - step: jit_compile
    only:
      - {op: [LogMatrixDeterminant, MatrixInverse, MatrixSolve], dtype: float32}
      - {op: Qr, dtype: [float32, complex64]}
    outcome: mismatch
    kind: extreme
    cause: xla_qr_overflows
    reason: The QR decomposition squares the elements of a column, which overflows or underflows.
    example:
      inputs: x=np.float32([[1, 2], [3, 4]]) * np.float32(1e-22)
      code: tf.linalg.inv(x)
      right: "[[-2e22, 1e22], [1.5e22, -5e21]]"
      prints: "[[ 1.0e+22, -5.0e+21], [ 0.0e+00, 2.5e+21]]"
      tf: 2.22.1
  - step: jit_compile
    only:
      - {op: SelfAdjointEigV2, dtype: float32, tf: ..2.21}
      - {op: Svd}
    outcome: mismatch
    kind: extreme
    cause: xla_jacobi_overflows
    reason: XLA's Jacobi iteration squares the elements, which overflows or underflows.
    example:
      inputs: x=np.float32([[3e20, 0], [4e20, 5e20]])
      code: tf.linalg.svd(x, compute_uv=False)
      right: "[45**0.5 * 1e20, 5**0.5 * 1e20]"
      prints: "[nan, nan]"
      tf: 2.22.1
  - step: jit_compile
    variant: {op: Ndtri}
    outcome: mismatch
    kind: extreme
    cause: xla_ndtri_of_small
    reason: XLA computes erfinv(2p - 1), which rounds a small p away.
    example:
      inputs: x=np.full(16, 1e-10, "float32")
      code: tf.raw_ops.Ndtri(x=x)[:1]
      right: "[-6.3613409]"
      prints: "[-inf]"
      tf: 2.22.1
  - step: load
    only:
      - {op: Erfinv, dtype: float32, tf: ..2.21}
      - {op: Erfinv, dtype: float64}
    outcome: mismatch
    kind: extreme
    cause: erfinv_of_small
    reason: The kernel computes ndtri(x/2 + 1/2), which rounds a small x away.
    example:
      inputs: x=np.full(16, 1e-20, "float64")
      code: tf.raw_ops.Erfinv(x=x)[:1]
      right: "[1e-20 * math.pi**0.5 / 2]"
      prints: "[0.]"
      tf: 2.22.1
  - step: load
    tf: ..2.22
    variant: {op: [Elu, Selu], dtype: [float32, float64, bfloat16]}
    outcome: mismatch
    kind: extreme
    cause: elu_of_small
    reason: The kernel computes exp(x) - 1, which rounds a small x away.
    example:
      inputs: x=np.full(16, -1e-10, "float32")
      code: tf.nn.elu(x)[:1]
      right: "[-1e-10]"
      prints: "[0.]"
      tf: 2.22.1
  - step: jit_compile
    tf: 2.4
    variant: {op: [Elu, Expm1, Selu, Sinh], dtype: float64}
    outcome: mismatch
    kind: extreme
    cause: xla_expm1_of_small
    reason: XLA's approximation for small x is not accurate enough for float64.
    example:
      inputs: x=np.full(16, -1.1e-4, "float64")
      code: tf.raw_ops.Expm1(x=x)[:1]
      right: "[math.expm1(-1.1e-4)]"
      prints: "[-0.00010999395]"
      tf: 2.4.4
  - step: load
    tf: 2.20..2.22
    variant: {op: Erf, dtype: float64}
    outcome: mismatch
    kind: extreme
    cause: erf_of_large
    reason: The kernel squares x, which overflows, and gives NaN in place of 1 or -1.
    example:
      inputs: x=np.full(16, 1e200, "float64")
      code: tf.raw_ops.Erf(x=x)[:1]
      right: "[1]"
      prints: "[nan]"
      tf: 2.22.1
  - step: load
    variant: {op: SqrtGrad, dtype: [float32, float64, bfloat16, complex64]}
    outcome: mismatch
    kind: extreme
    cause: sqrt_gradient_of_large
    reason: The kernel computes 0.5 / y first, which is flushed to zero for the largest y.
    example:
      inputs: x=np.full(16, 2e38, "float32"), y=np.full(16, 2e38, "float32")
      code: tf.raw_ops.SqrtGrad(y=x, dy=y)[:1]
      right: "[0.5]"
      prints: "[0.]"
      tf: 2.22.1
  - step: load
    tf: ..2.8
    variant: {op: Sqrt, dtype: [float32, bfloat16]}
    outcome: mismatch
    kind: extreme
    cause: sqrt_of_large
    reason: The vectorised square root is wrong for numbers near the largest.
    example:
      inputs: x=np.full(16, 3e38, "float32")
      code: tf.raw_ops.Sqrt(x=x)[:1]
      right: "[3e38**0.5]"
      prints: "[2.5978766e+19]"
      tf: 2.4.4
  - step: load
    tf: 2.5..2.22
    variant: {op: Sqrt, dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: complex_sqrt_overflows
    reason: The kernel adds |z| to the real part, which overflows.
    example:
      inputs: x=np.full(16, 2e38 + 1e38j, "complex64")
      code: tf.raw_ops.Sqrt(x=x)[:1]
      right: "[(2e38 + 1e38j) ** 0.5]"
      prints: "[inf+0.j]"
      tf: 2.22.1
  - step: load
    tf: 2.5..2.22
    variant: {op: Rsqrt, dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: complex_rsqrt_overflows
    reason: The kernel computes |z| to the power of 1.5, which overflows or underflows.
    example:
      inputs: x=np.full(16, 3e-30 + 4e-30j, "complex64")
      code: tf.raw_ops.Rsqrt(x=x)[:1]
      right: "[4e14 - 2e14j]"
      prints: "[4.e+14-infj]"
      tf: 2.22.1
  - step: load
    tf: 2.17..2.22
    variant: {op: [Log, Xlogy], dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: complex_log_overflows
    reason: The kernel squares the parts of the number, which overflows.
    example:
      inputs: x=np.full(16, 3e20 + 4e20j, "complex64")
      code: tf.raw_ops.Log(x=x)[:1]
      right: "[np.log(3e20 + 4e20j)]"
      prints: "[nan+0.9272952j]"
      tf: 2.22.1
  - step: load
    tf: ..2.6
    variant: {op: [Div, Inv, RealDiv, Reciprocal, Xdivy], dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: complex_division_overflows
    reason: The kernel squares the parts of the divisor, which overflows or underflows.
    example:
      inputs: x=np.full(16, 1e20, "complex64"), y=np.full(16, 1e20, "complex64")
      code: tf.raw_ops.RealDiv(x=x, y=y)[:1]
      right: "[1]"
      prints: "[nan+0.j]"
      tf: 2.4.4
  - step: load
    tf: ..2.10
    variant: {op: Sign, dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: complex_sign_of_large
    reason: The kernel multiplies by 1 / |z|, which is flushed to zero for the largest z.
    example:
      inputs: x=np.full(16, 1.2e38 + 1.6e38j, "complex64")
      code: tf.raw_ops.Sign(x=x)[:1]
      right: "[0.6 + 0.8j]"
      prints: "[0.+0.j]"
      tf: 2.10.1
  - step: load
    variant: {op: DivNoNan, dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: complex_div_no_nan_underflows
    reason: The kernel gives zero where x * conj(y) underflows, although y is not zero.
    example:
      inputs: x=np.full(16, 1e-30, "complex64"), y=np.full(16, 1e-30, "complex64")
      code: tf.raw_ops.DivNoNan(x=x, y=y)[:1]
      right: "[1]"
      prints: "[0.+0.j]"
      tf: 2.22.1
  - step: jit_compile
    variant: {op: [Sin, Sinh], dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: xla_complex_sine_of_small
    reason: XLA subtracts two exponentials, which rounds a small part of the number away.
    example:
      inputs: x=np.full(16, 1e-10j, "complex64")
      code: tf.raw_ops.Sin(x=x)[:1]
      right: "[1e-10j]"
      prints: "[0.+0.j]"
      tf: 2.22.1
  - step: jit_compile
    tf: ..2.16
    variant: {op: Tan, dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: xla_complex_tangent_overflows
    reason: XLA divides a sine by a cosine. Both overflow, and the sine rounds small parts away.
    example:
      inputs: x=np.full(16, 1 + 100j, "complex64")
      code: tf.raw_ops.Tan(x=x)[:1]
      right: "[1j]"
      prints: "[0.+nanj]"
      tf: 2.15.1
  - step: jit_compile
    only:
      - {op: [Acos, Acosh], dtype: complex64, tf: ..2.20}
      - {op: [Asin, Asinh], dtype: complex64, tf: ..2.17}
    outcome: mismatch
    kind: extreme
    cause: xla_complex_inverse_sines
    reason: XLA's formula has 1 + z^2 or 1 - z^2, which overflows for large z and rounds small z
      away.
    example:
      inputs: x=np.full(16, 1e20, "complex64")
      code: tf.raw_ops.Asinh(x=x)[:1]
      right: "[math.log(2e20)]"
      prints: "[inf+0.j]"
      tf: 2.15.1
  - step: jit_compile
    only:
      - {op: Atan, dtype: complex64, tf: 2.10..2.17}
      - {op: [Atanh, Expm1, Log1p, Xlog1py], dtype: complex64, tf: ..2.16}
    outcome: mismatch
    kind: extreme
    cause: xla_complex_log1p
    reason: XLA's formula adds or subtracts 1, which rounds a small part away. The logarithms also
      overflow for large z.
    example:
      inputs: x=np.full(16, 1e20, "complex64")
      code: tf.raw_ops.Log1p(x=x)[:1]
      right: "[math.log(1e20)]"
      prints: "[inf+0.j]"
      tf: 2.15.1
  - step: load
    tf: 2.23..
    variant: {op: [Acos, Acosh, Asin, Asinh, Atan, Atanh, Tan, Tanh], dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: complex_inverse_sines
    reason: The kernel rounds a small part of the number away, or overflows for large z.
    example:
      inputs: x=np.full(16, 1e20, "complex64")
      code: tf.raw_ops.Asinh(x=x)[:1]
      right: "[math.log(2e20)]"
      prints: "[inf+0.j]"
      tf: 2.23.0.dev20261202
  - step: jit_compile
    tf: ..2.15
    variant: {op: Pow, dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: xla_complex_power_overflows
    reason: XLA squares the parts of the base, which overflows or underflows.
    example:
      inputs: x=np.full(16, 1e20, "complex64"), y=np.full(16, 0.5, "complex64")
      code: tf.raw_ops.Pow(x=x, y=y)[:1]
      right: "[1e10]"
      prints: "[nan+nanj]"
      tf: 2.15.1
  - step: load
    tf: 2.9..2.16
    variant: {op: Sigmoid, dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: complex_sigmoid_overflows
    reason: The exponential overflows where the real part is far from zero.
    example:
      inputs: x=np.full(16, 100 + 1j, "complex64")
      code: tf.raw_ops.Sigmoid(x=x)[:1]
      right: "[1]"
      prints: "[nan+nanj]"
      tf: 2.15.1
  - step: jit_compile
    tf: ..2.5
    variant: {op: Sigmoid, dtype: complex64}
    outcome: mismatch
    kind: extreme
    cause: complex_sigmoid_overflows
    reason: The exponential overflows where the real part is far from zero.
  - step: load
    tf: ..2.5
    variant: {op: [FloorMod, Mod, TruncateMod], dtype: [int32, int64]}
    outcome: crash
    message: SIGFPE
    reason: The processor traps on the remainder of the smallest integer by -1.
  - step: jit_compile
    tf: ..2.9
    variant: {op: Atan, dtype: complex64}
    outcome: crash
    message: SIGSEGV
    reason: XLA crashes on this op, whatever its input is.
  - step: jit_compile
    tf: ..2.22
    variant: {op: Round, dtype: [int32, int64]}
    outcome: error
    message: real-valued floating-point
    reason: The op is registered for integers, but XLA rounds only floats.
  - step: jit_compile
    tf: 2.4
    variant: {op: Pow, dtype: [int32, int64]}
    outcome: error
    message: "binary integer op 'power'"
    reason: XLA lacks the op for integers.
  - step: jit_compile
    tf: ..2.21
    variant: {op: [LRN, LRNGrad], dtype: float16}
    outcome: error
    message: different precisions
    reason: XLA's translation mixes float16 with float32.
  - step: jit_compile
    tf: 2.6..2.7
    variant: {op: [Relu, Relu6], dtype: uint8}
    outcome: error
    message: cannot be legalized
    reason: XLA has no translation of the op for unsigned integers.
# `nox -s op_rows` writes everything below this line.
sweeps:
  - {op: [Abs], dtype: [float32, float64, float16, bfloat16, int32, int64, int8], tf: 2.4..}
  - {op: [ComplexAbs, Angle, Real, Imag, Conj, FFT, IFFT, FFT2D, IFFT2D, FFT3D, IFFT3D], dtype: [complex64],
     tf: 2.4..}
  - {op: [Neg], dtype: [float32, float64, float16, bfloat16, complex64, int32, int64, int8], tf: 2.4..}
  - {op: [Sign, Square, Pow, SquaredDifference], dtype: [float32, float64, float16, bfloat16, complex64,
     int32, int64], tf: 2.4..}
  - {op: [Sign, Div, TruncateDiv, Maximum, Minimum], dtype: [int8], tf: 2.6..}
  - {op: [Square], dtype: [int8, uint8], tf: 2.8..}
  - {op: [Sqrt, Reciprocal, Exp, Expm1, Log, Log1p, Sin, Cos, Tan, Tanh, Sigmoid, SigmoidGrad, TanhGrad,
     SqrtGrad, ReciprocalGrad, MulNoNan, RealDiv], dtype: [float32, float64, float16, bfloat16, complex64],
     tf: 2.4..}
  - {op: [Rsqrt, Inv, RsqrtGrad, DivNoNan, Xdivy, Xlogy, Xlog1py], dtype: [float32, float64, float16,
     complex64], tf: 2.4..}
  - {op: [Rsqrt, RsqrtGrad, DivNoNan], dtype: [bfloat16], tf: 2.6..}
  - {op: [Inv, Erfc], dtype: [bfloat16], tf: 2.9..}
  - {op: [Asin, Acos, Atan, Erfinv, Ndtri, Rint, Atan2, NextAfter, ApproximateEqual, QuantizeAndDequantizeV2,
     QuantizeAndDequantizeV3], dtype: [float32, float64], tf: 2.4..}
  - {op: [Asin, Acos, Atan, Asinh, Acosh, Atanh, Atan2], dtype: [float16, bfloat16], tf: 2.6..}
  - {op: [Asin, Atan, SparseToDense], dtype: [complex64], tf: 2.9..}
  - {op: [Acos], dtype: [complex64], tf: 2.8..}
  - {op: [Sinh, Cosh], dtype: [float32, float64, bfloat16, complex64], tf: 2.4..}
  - {op: [Sinh, Cosh], dtype: [float16], tf: 2.6..}
  - {op: [Asinh, Acosh, Atanh], dtype: [float32, float64, complex64], tf: 2.4..}
  - {op: [Erf, Erfc, Lgamma], dtype: [float32, float64, float16], tf: 2.4..}
  - {op: [Erf], dtype: [bfloat16], tf: 2.8..}
  - {op: [Digamma, BesselI0e, BesselI1e, L2Loss, Softmax, LogSoftmax, SoftmaxCrossEntropyWithLogits,
     SparseSoftmaxCrossEntropyWithLogits, Conv2D, Conv2DBackpropInput, Conv2DBackpropFilter, Conv3D,
     Conv3DBackpropInputV2, Conv3DBackpropFilterV2, DepthwiseConv2dNative, DepthwiseConv2dNativeBackpropInput,
     DepthwiseConv2dNativeBackpropFilter, AvgPool, MaxPool, MaxPoolV2, AvgPoolGrad, MaxPoolGrad,
     MaxPoolGradV2, LRN, LRNGrad, FusedBatchNormV2, FusedBatchNormV3, FusedBatchNormGradV2,
     FusedBatchNormGradV3, ExtractImagePatches, ResizeBilinearGrad], dtype: [float32, float16], tf: 2.4..}
  - {op: [BesselI0, BesselI1], dtype: [float32, float16], tf: 2.22..}
  - {op: [Floor, Ceil, IsFinite, IsInf, IsNan, Softplus, Softsign, LeakyRelu, Elu, Selu, SoftplusGrad,
     SoftsignGrad, LeakyReluGrad, EluGrad, SeluGrad], dtype: [float32, float64, float16, bfloat16], tf: 2.4..}
  - {op: [Round], dtype: [float32, float64, float16, int32, int64], tf: 2.4..}
  - {op: [Round], dtype: [bfloat16], tf: 2.10..}
  - {op: [Invert, PopulationCount, BitwiseAnd, BitwiseOr, BitwiseXor, LeftShift, RightShift], dtype: [int32,
     int64, int8, uint8], tf: 2.4..}
  - {op: [LogicalNot, LogicalAnd, LogicalOr, All, Any], dtype: [bool], tf: 2.4..}
  - {op: [Identity, Snapshot, StopGradient, PreventGradient, OnesLike, ZerosLike, Select, SelectV2], dtype:
     [float32, complex64, int32], tf: 2.4..}
  - {op: [Cast], dtype: [float64, float16, bfloat16, int32, int64, int8, uint8, bool], tf: 2.4..}
  - {op: [Bitcast, TopKV2], dtype: [float32, int32], tf: 2.4..}
  - {op: [Bucketize, Mod, TruncateMod], dtype: [float32, float64, int32, int64], tf: 2.4..}
  - {op: [Relu, Relu6, ReluGrad, Relu6Grad, FloorDiv, Less, LessEqual, Greater, GreaterEqual], dtype:
     [float32, float64, float16, bfloat16, int32, int64, int8, uint8], tf: 2.4..}
  - {op: [IgammaGradA, RandomGammaGrad, Complex, Igamma, Igammac, Betainc, Polygamma, Zeta, InTopKV2,
     NonMaxSuppressionV4, SparseMatMul, Cholesky, MatrixInverse, MatrixSolve, Svd, SelfAdjointEigV2,
     TridiagonalSolve, RFFT, RFFT2D, RFFT3D, IRFFT, IRFFT2D, IRFFT3D, Shape, ShapeN, Size, Rank, LinSpace,
     MaxPoolGradGrad, MaxPoolGradGradV2, AvgPool3D, MaxPool3D, AvgPool3DGrad, MaxPool3DGrad,
     MaxPool3DGradGrad, FusedBatchNorm, FusedBatchNormGrad, RGBToHSV, HSVToRGB, AdjustHue, AdjustSaturation,
     AdjustContrastv2, FakeQuantWithMinMaxArgs, FakeQuantWithMinMaxVars, FakeQuantWithMinMaxArgsGradient,
     FakeQuantWithMinMaxVarsGradient, TensorListLength], dtype: [float32], tf: 2.4..}
  - {op: [Add, AddV2, AddN, Sub, Mul, Equal, NotEqual], dtype: [float32, float64, float16, bfloat16,
     complex64, int32, int64, int8, uint8], tf: 2.4..}
  - {op: [Div], dtype: [float32, float64, float16, bfloat16, complex64, int32, int64, uint8], tf: 2.4..}
  - {op: [TruncateDiv], dtype: [float32, float64, float16, bfloat16], tf: 2.12..}
  - {op: [TruncateDiv], dtype: [int32, int64, uint8], tf: 2.4..}
  - {op: [FloorMod], dtype: [float32, float64, bfloat16, int32, int64], tf: 2.4..}
  - {op: [FloorMod, TopKV2], dtype: [float16], tf: 2.5..}
  - {op: [FloorMod], dtype: [int8, uint8], tf: 2.6..}
  - {op: [Pow], dtype: [int8], tf: 2.5..}
  - {op: [Maximum, Minimum], dtype: [float32, float64, float16, bfloat16, int32, int64, uint8], tf: 2.4..}
  - {op: [Xdivy, Xlogy, Xlog1py], dtype: [bfloat16], tf: 2.12..}
  - {op: [ClipByValue], dtype: [float32, float16, int32, int64, uint8], tf: 2.4..}
  - {op: [Sum, Prod, Mean, UnsortedSegmentSum, UnsortedSegmentProd, BatchMatMul, BatchMatMulV2, Einsum, Diag,
     DiagPart, MatrixDiag, MatrixDiagV2, MatrixDiagV3, MatrixDiagPart, MatrixDiagPartV2, MatrixDiagPartV3,
     MatrixSetDiag, MatrixSetDiagV2, MatrixSetDiagV3, MatrixBandPart, Transpose, ConjugateTranspose, Reshape,
     ExpandDims, Squeeze, EnsureShape, PlaceholderWithDefault, IdentityN, BroadcastTo, Tile, Pack, Unpack,
     Concat, ConcatV2, Split, SplitV, Slice, StridedSlice, StridedSliceGrad, TensorStridedSliceUpdate,
     Reverse, ReverseV2, ReverseSequence, Roll, Pad, PadV2, MirrorPad, Gather, GatherV2, GatherNd, ScatterNd,
     TensorScatterAdd, TensorScatterSub, TensorScatterUpdate, DynamicStitch, ParallelDynamicStitch, OneHot,
     Fill, SpaceToDepth, DepthToSpace, Const, BiasAdd, BiasAddV1, BiasAddGrad, TensorListFromTensor,
     TensorListStack, TensorListGetItem, TensorListSetItem, TensorListGather, TensorListReserve,
     TensorListPopBack, EmptyTensorList, TensorListPushBack, TensorListSplit, TensorListConcatV2,
     PartitionedCall, StatelessIf, StatelessWhile], dtype: [float32, float16, complex64, int32], tf: 2.4..}
  - {op: [Max, Min, ArgMax, ArgMin, Cumsum, Cumprod, UnsortedSegmentMax, UnsortedSegmentMin, LowerBound,
     UpperBound, Cross, TensorScatterMax, TensorScatterMin, SparseToDense, SpaceToBatch, SpaceToBatchND,
     BatchToSpace, BatchToSpaceND, ResizeNearestNeighbor], dtype: [float32, float16, int32], tf: 2.4..}
  - {op: [EuclideanNorm], dtype: [float32, float16, complex64], tf: 2.22..}
  - {op: [Cumsum, Cumprod], dtype: [complex64], tf: 2.22..}
  - {op: [CumulativeLogsumexp], dtype: [float32, float16], tf: 2.12..}
  - {op: [Bincount, DenseBincount], dtype: [float32, int32], tf: 2.10..}
  - {op: [ApproxTopK], dtype: [float32, float16], tf: 2.13..}
  - {op: [Unique], dtype: [float32, float16, int32], tf: 2.8..}
  - {op: [UniqueV2], dtype: [float32, float16, int32], tf: 2.7..}
  - {op: [Where], dtype: [float32, int32, bool], tf: 2.8..}
  - {op: [ListDiff, InvertPermutation, BroadcastArgs, BroadcastGradientArgs, ConcatOffset,
     TensorListElementShape], dtype: [int32], tf: 2.4..}
  - {op: [NonMaxSuppressionV3], dtype: [float32], tf: 2.9..}
  - {op: [MatMul], dtype: [float32, float16, complex64], tf: 2.4..}
  - {op: [MatMul], dtype: [int32], tf: 2.5..}
  - {op: [BatchMatMulV3], dtype: [float32, complex64, int32], tf: 2.6..}
  - {op: [Cholesky], dtype: [complex64], tf: 2.7..}
  - {op: [MatrixInverse], dtype: [float16], tf: 2.12..}
  - {op: [MatrixTriangularSolve, Qr], dtype: [float32, complex64], tf: 2.4..}
  - {op: [MatrixDeterminant, LogMatrixDeterminant], dtype: [float32], tf: 2.22..}
  - {op: [Qr], dtype: [float16], tf: 2.10..}
  - {op: [SelfAdjointEigV2], dtype: [complex64], tf: 2.5..}
  - {op: [TridiagonalMatMul], dtype: [float32], tf: 2.10..}
  - {op: [FFT, FFT2D, FFT3D], dtype: [complex128], tf: 2.8..}
  - {op: [IFFT, IFFT2D, IFFT3D], dtype: [complex128], tf: 2.16..}
  - {op: [MirrorPadGrad], dtype: [float32, float16, complex64, int32], tf: 2.5..}
  - {op: [DynamicPartition], dtype: [float32, float16, complex64, int32], tf: 2.6..}
  - {op: [ToBool], dtype: [float32, int32], tf: 2.7..}
  - {op: [Range], dtype: [float32, int32, int64], tf: 2.4..}
  - {op: [LinSpace], dtype: [float16], tf: 2.23..}
  - {op: [UnravelIndex], dtype: [int32], tf: 2.22..}
  - {op: [DataFormatDimMap, DataFormatVecPermute], dtype: [int32, int64], tf: 2.4..}
  - {op: [Conv], dtype: [float32, float16, int32], tf: 2.14..}
  - {op: [Conv2D, Conv2DBackpropInput, ExtractImagePatches], dtype: [int32], tf: 2.12..}
  - {op: [ExtractImagePatches], dtype: [complex64], tf: 2.23..}
  - {op: [ResizeBilinear], dtype: [float32, float16, int32, uint8], tf: 2.4..}
  - {op: [RGBToHSV, HSVToRGB], dtype: [float16], tf: 2.9..}
  - {op: [FakeQuantWithMinMaxVarsPerChannel, FakeQuantWithMinMaxVarsPerChannelGradient], dtype: [float32], tf:
     2.8..}
  - {op: [QuantizeAndDequantizeV4], dtype: [float32, float64], tf: 2.6..}
  - {op: [Dequantize], dtype: [uint8], tf: 2.4..}
