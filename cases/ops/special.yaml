title: Ops on NaN, infinity and signed zeros
model: generated.py:special
files: [hints.txt]
calls: returned
stateless: true
# Whether oneDNN is on by default depends on the processor. `--device cpu-onednn` turns it on.
requires: {variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
steps: [load, jit_compile]
expect:
  - step: jit_compile
    only:
      - {op: [ClipByValue, Relu6], tf: ..2.20}
      - {op: Erf, tf: ..2.15}
      - {op: [Max, Maximum, Min, Minimum, TensorScatterMax, TensorScatterMin, UnsortedSegmentMax,
         UnsortedSegmentMin]}
      - {op: Relu, tf: ..2.5}
    outcome: mismatch
    message: expected nan
    kind: nonfinite
    cause: xla_maximum_drops_nan
    reason: XLA's minimum and maximum on the CPU may give the other operand in place of NaN.
  - step: load
    only:
      - {op: [TensorScatterMax, TensorScatterMin]}
      - {op: [UnsortedSegmentMax, UnsortedSegmentMin], tf: ..2.21}
    outcome: mismatch
    message: expected nan
    kind: nonfinite
    cause: scatter_maximum_drops_nan
    reason: The kernel keeps the number that it has where it is compared with NaN.
  - step: load
    tf: ..2.22
    variant: {op: Log1p, dtype: complex64}
    outcome: mismatch
    kind: nonfinite
    cause: complex_log1p_at_pole
    reason: At -1, the kernel gives NaN for the imaginary part.
  - step: jit_compile
    tf: 2.17..
    variant: {op: Log1p, dtype: complex64}
    outcome: mismatch
    kind: nonfinite
    cause: xla_complex_log1p_at_pole
    reason: At -1, XLA gives zero in place of minus infinity.
  - step: load
    only:
      - {op: Asin, tf: 2.11..2.12}
      - {op: [Atan, Atan2], tf: 2.11}
      - {op: Neg, tf: ..2.11}
    outcome: mismatch
    message: negative_zero
    kind: nonfinite
    cause: minus_zero_is_lost
    reason: The result is zero where it should be minus zero.
  - step: jit_compile
    tf: 2.4
    variant: {op: [Expm1, Sinh]}
    outcome: mismatch
    message: negative_zero
    kind: nonfinite
    cause: xla_minus_zero_is_lost
    reason: The result is zero where it should be minus zero.
  - step: load
    tf: ..2.8
    variant: {op: Sqrt}
    outcome: mismatch
    kind: nonfinite
    cause: sqrt_of_large
    reason: The vectorised square root gives NaN for infinity.
  - step: jit_compile
    tf: 2.4
    variant: {op: Digamma}
    outcome: mismatch
    kind: nonfinite
    cause: xla_gamma_at_poles
    reason: XLA gives NaN at zero and at minus infinity, where the plain kernel gives infinity.
# `nox -s op_rows` writes everything below this line.
sweeps:
  - {op: [Abs, Neg, Sign, Square, Sqrt, Rsqrt, Inv, Reciprocal, Exp, Expm1, Sin, Cos, Tan, Asin, Acos, Atan,
     Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Erfc, Erfinv, Ndtri, Lgamma, Digamma, Floor, Ceil, Rint,
     Round, IsFinite, IsInf, IsNan, OnesLike, ZerosLike, Sigmoid, Softplus, Relu, Relu6, LeakyRelu, Elu, Selu,
     Add, AddV2, AddN, Sub, Mul, MulNoNan, Div, RealDiv, DivNoNan, Pow, Maximum, Minimum, SquaredDifference,
     Atan2, Xdivy, Xlogy, Xlog1py, Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Select, SelectV2,
     ClipByValue, Sum, Prod, Mean, Max, Min, L2Loss, Cumsum, Cumprod, UnsortedSegmentSum, UnsortedSegmentProd,
     UnsortedSegmentMax, UnsortedSegmentMin, MatMul, Diag, DiagPart, MatrixDiag, MatrixDiagV2, MatrixDiagV3,
     MatrixDiagPart, MatrixSetDiag, MatrixBandPart, ScatterNd, TensorScatterAdd, TensorScatterSub,
     TensorScatterMax, TensorScatterMin, OneHot, AvgPool], dtype: [float32], tf: 2.4..}
  - {op: [Log, Log1p], dtype: [float32, complex64], tf: 2.4..}
  - {op: [EuclideanNorm], dtype: [float32], tf: 2.22..}
