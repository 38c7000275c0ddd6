title: Ops on NaN, infinity and signed zeros
model: generated.py:special
files: [hints.txt]
calls: returned
stateless: true
steps: [load, jit_compile]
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
