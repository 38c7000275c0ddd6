title: Ops on inputs with no elements
model: generated.py:empty
files: [hints.txt]
calls: returned
stateless: true
# Whether oneDNN is on by default depends on the processor. `--device cpu-onednn` turns it on.
requires: {variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
steps: [load, jit_compile]
expect:
  - step: load
    variant: {op: Reverse}
    outcome: error
    message: Invalid input first dimension
    reason: The kernel refuses a tensor with no rows. ReverseV2 takes it.
  - step: load
    device: cpu-onednn
    variant: {op: Conv2D}
    outcome: mismatch
    message: shape
    kind: extreme
    cause: onednn_empty_convolution
    reason: For an empty batch, oneDNN's kernel gives an output with the shape of its input.
    example:
      inputs: x=np.zeros([0, 5, 6, 2], "float32"), y=np.ones([3, 2, 2, 3], "float32")
      code: tf.nn.conv2d(x, y, 1, "VALID")
      right: np.zeros([0, 3, 5, 3])
      prints: "[] of shape (0, 5, 6, 2)"
      tf: 2.22.1
      onednn: true
# `nox -s op_rows` writes everything below this line.
sweeps:
  - {op: [Abs, Neg, Sign, Square, Sqrt, Rsqrt, Inv, Reciprocal, Exp, Expm1, Log, Log1p, Sin, Tanh, Floor,
     IsFinite, Sigmoid, Relu, ReluGrad, Add, AddV2, AddN, Mul, Div, RealDiv, Maximum, Equal, Select, SelectV2,
     ClipByValue, Sum, Prod, Max, Min, ArgMax, ArgMin, L2Loss, Cumsum, Cumprod, Softmax, LogSoftmax,
     SoftmaxCrossEntropyWithLogits, SparseSoftmaxCrossEntropyWithLogits, UnsortedSegmentSum,
     UnsortedSegmentProd, TopKV2, InTopKV2, BatchMatMul, Einsum, Cross, Cholesky, MatrixInverse, MatrixSolve,
     MatrixTriangularSolve, MatrixDiagPart, MatrixBandPart, Transpose, ConjugateTranspose, Reshape,
     ExpandDims, Squeeze, Tile, Pack, Unpack, Concat, ConcatV2, Split, SplitV, Slice, StridedSlice, Reverse,
     ReverseV2, Pad, ScatterNd, SpaceToDepth, DepthToSpace, Shape, ShapeN, Size, BiasAdd, BiasAddV1,
     BiasAddGrad, Conv2D], dtype: [float32], tf: 2.4..}
  - {op: [EuclideanNorm, MatrixDeterminant], dtype: [float32], tf: 2.22..}
  - {op: [CumulativeLogsumexp], dtype: [float32], tf: 2.12..}
  - {op: [Bincount], dtype: [float32], tf: 2.10..}
  - {op: [Unique, Where], dtype: [float32], tf: 2.8..}
  - {op: [Conv], dtype: [float32], tf: 2.14..}
