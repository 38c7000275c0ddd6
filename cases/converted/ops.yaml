title: Every XLA op in ONNX Runtime and OpenVINO
model: op_rows.py:export
files: [../ops/op_models.py, ../ops/answers.py, ../ops/drawing.py, ../ops/hinting.py, ../ops/hints.txt]
calls: returned
stateless: true
requires: {tf: 2.22.., variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
steps: [onnxruntime, openvino]
# OpenVINO's default precision depends on the processor.
openvino: {precision: f32}
expect:
  - step: onnxruntime
    variant: {op: [ApproxTopK, ApproximateEqual, AvgPool3DGrad, AvgPoolGrad, BatchToSpace, BesselI0,
      BesselI0e, BesselI1, BesselI1e, Betainc, BiasAddGrad, Bitcast, BitwiseAnd, BitwiseOr, BitwiseXor,
      Bucketize, Cholesky, Complex, ConjugateTranspose, Conv2DBackpropFilter, Conv3DBackpropFilterV2, Cross,
      CumulativeLogsumexp, DataFormatDimMap, DataFormatVecPermute, DepthwiseConv2dNativeBackpropFilter,
      DepthwiseConv2dNativeBackpropInput, Dequantize, Diag, DiagPart, Digamma, EluGrad, Erfc, Erfinv,
      EuclideanNorm, Expm1, FakeQuantWithMinMaxArgsGradient, FakeQuantWithMinMaxVarsGradient,
      FakeQuantWithMinMaxVarsPerChannel, FakeQuantWithMinMaxVarsPerChannelGradient, FusedBatchNormGrad,
      FusedBatchNormGradV2, FusedBatchNormGradV3, HSVToRGB, IRFFT3D, Igamma, IgammaGradA, Igammac, InTopKV2,
      Inv, Invert, L2Loss, LRNGrad, LeakyReluGrad, Lgamma, LinSpace, Log1p, LogMatrixDeterminant, LowerBound,
      MatrixInverse, MatrixSetDiag, MatrixSetDiagV2, MatrixSolve, MatrixTriangularSolve, MaxPool3DGrad,
      MaxPool3DGradGrad, MaxPoolGrad, MaxPoolGradGrad, MaxPoolGradGradV2, MaxPoolGradV2, MirrorPadGrad,
      MulNoNan, Ndtri, NextAfter, Polygamma, PopulationCount, PreventGradient, Qr, RFFT3D, RGBToHSV,
      RandomGammaGrad, Rank, ReciprocalGrad, Relu6Grad, ReluGrad, ResizeBilinearGrad, Reverse, RsqrtGrad,
      SelfAdjointEigV2, SeluGrad, ShapeN, SigmoidGrad, Snapshot, SoftplusGrad, SoftsignGrad, SpaceToBatch,
      SparseMatMul, SqrtGrad, StridedSliceGrad, Svd, TanhGrad, TensorListConcatV2, TensorListElementShape,
      TensorListGather, TensorListGetItem, TensorListLength, TensorListPopBack, TensorListSplit,
      TensorScatterAdd, TensorScatterMax, TensorScatterMin, TensorScatterSub, TensorStridedSliceUpdate,
      ToBool, TridiagonalMatMul, TridiagonalSolve, TruncateMod, UniqueV2, UnravelIndex, UpperBound, Xdivy,
      Xlog1py, Xlogy, Zeta]}
    outcome: error
    message: No Op registered
    reason: tf2onnx has no rule for the op, and leaves it in the file.
  - step: onnxruntime
    only:
      - {op: [InvertPermutation, SparseToDense]}
      - {op: [AddN, Round], dtype: int32}
      - {op: [AddN, Pow], dtype: int8}
      - {op: [AddN, Relu, Round], dtype: int64}
      - {op: [AddN, Relu], dtype: uint8}
    outcome: error
    message: ["Type Error: Type", "Could not find an implementation"]
    reason: ONNX or its runtime lacks the op for this dtype.
  - step: onnxruntime
    runtime: {onnxruntime: ..1.20}
    variant: {op: [Add, AddV2, Div, Equal, FloorDiv, FloorMod, GreaterEqual, LessEqual, Maximum, Minimum, Mul,
      NotEqual, Square, Sub, TruncateDiv], dtype: [int8, uint8]}
    outcome: error
    message: ["Type Error: Type", "Could not find an implementation"]
    reason: ONNX or its runtime lacks the op for this dtype.
  - step: onnxruntime
    variant: {op: Mod, dtype: float32}
    outcome: error
    message: Mod node
    reason: tf2onnx does not set `fmod`, which ONNX needs for floats.
  - step: onnxruntime
    variant: {op: [SoftmaxCrossEntropyWithLogits, SparseSoftmaxCrossEntropyWithLogits]}
    outcome: error
    message: has no attribute 'is_const'
    reason: tf2onnx's rule gives the loss alone, and fails if the gradient is used too.
  - step: onnxruntime
    runtime: {onnxruntime: ..1.20}
    variant: {op: [UnsortedSegmentMax, UnsortedSegmentMin], dtype: float32}
    outcome: error
    message: ort_value_index
    reason: The runtime fails as it prepares the loop that tf2onnx writes for segments.
  - step: onnxruntime
    only:
      - {op: Conv}
      - {op: Einsum, inputs: empty}
    outcome: error
    message: "[ShapeInferenceError]"
    reason: The graph that tf2onnx writes has shapes that contradict each other.
  - step: onnxruntime
    runtime: {onnxruntime: ..1.26}
    variant: {op: MatrixSetDiagV3}
    outcome: error
    message: "[ShapeInferenceError]"
    reason: The graph that tf2onnx writes has shapes that contradict each other.
  - step: onnxruntime
    only:
      - {op: [DenseBincount, EmptyTensorList, FakeQuantWithMinMaxArgs, FakeQuantWithMinMaxVars, IRFFT,
         IRFFT2D, PlaceholderWithDefault, RFFT, RFFT2D, TensorListFromTensor, TensorListPushBack,
         TensorListReserve, TensorListSetItem, TensorListStack]}
      - {op: Bincount, inputs: ordinary}
    outcome: error
    message: make_sure failure
    reason: tf2onnx's rule does not cover this use of the op, and says so.
  - step: onnxruntime
    variant: {op: [FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3]}
    outcome: error
    message: BatchNormalization
    reason: tf2onnx keeps outputs that ONNX's op does not have.
  - step: onnxruntime
    only:
      - {op: [LeftShift, RightShift], dtype: int64}
      - {op: [UnsortedSegmentMax, UnsortedSegmentMin], dtype: int32}
    outcome: error
    message: ["don't know how to cast", "has no attribute 'tolist'"]
    reason: tf2onnx's rule fails on this dtype.
  - step: onnxruntime
    runtime: {onnxruntime: [..1.20, 1.32..]}
    variant: {op: [UnsortedSegmentProd, UnsortedSegmentSum], inputs: empty}
    outcome: error
    message: ["ConstantOfShape", "ReduceMax node"]
    reason: The graph that tf2onnx writes takes the largest of no segment ids.
  - step: onnxruntime
    variant: {op: FloorMod, dtype: int64}
    outcome: crash
    message: SIGFPE
    reason: The processor traps on the smallest integer divided by -1.
  - step: onnxruntime
    runtime: {onnxruntime: ..1.26}
    only:
      - {op: Mod, dtype: int64}
      - {op: Mod, dtype: int32, inputs: finite}
    outcome: crash
    message: SIGFPE
    reason: The processor traps on the smallest integer divided by -1.
  - step: onnxruntime
    runtime: {onnxruntime: ..1.20}
    variant: {op: FloorMod, dtype: int32, inputs: finite}
    outcome: crash
    message: SIGFPE
    reason: The processor traps on the smallest integer divided by -1.
  - step: onnxruntime
    runtime: {onnxruntime: ..1.26}
    variant: {op: TopKV2, inputs: empty}
    outcome: crash
    message: SIGFPE
    reason: The kernel divides by the number of rows.
  - step: onnxruntime
    only:
      - {op: FloorDiv, dtype: [int32, int64]}
      - {op: FloorMod, dtype: int32, inputs: ordinary}
    outcome: mismatch
    kind: ordinary
    cause: onnx_floor_division
    reason: tf2onnx's division of integers rounds towards zero, where TensorFlow's rounds down.
    example:
      inputs: x=np.int32([-7, 7]), y=np.int32([2, 2])
      code: x // y
      right: "[-4, 3]"
      prints: "[-3, 3]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    runtime: {onnxruntime: 1.26..}
    only:
      - {op: [FloorDiv, FloorMod], dtype: int8}
      - {op: FloorMod, dtype: int32, inputs: finite}
    outcome: mismatch
    kind: ordinary
    cause: onnx_floor_division
    reason: tf2onnx's division of integers rounds towards zero, where TensorFlow's rounds down.
  - step: onnxruntime
    variant: {op: Mod, dtype: int32, inputs: ordinary}
    outcome: mismatch
    kind: ordinary
    cause: onnx_truncated_remainder
    reason: tf2onnx gives the remainder the sign of the divisor, where `Mod` has that of the dividend.
    example:
      inputs: x=np.int32([-7, 7]), y=np.int32([3, -3])
      code: tf.raw_ops.Mod(x=x, y=y)
      right: "[-1, 1]"
      prints: "[ 2, -2]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    runtime: {onnxruntime: 1.32..}
    only:
      - {op: Mod, dtype: int64}
      - {op: Mod, dtype: int32, inputs: finite}
    outcome: mismatch
    kind: ordinary
    cause: onnx_truncated_remainder
    reason: tf2onnx gives the remainder the sign of the divisor, where `Mod` has that of the dividend.
  - step: onnxruntime
    runtime: {onnxruntime: 1.32..}
    variant: {op: MatrixSetDiagV3}
    outcome: mismatch
    kind: ordinary
    cause: onnx_set_diag_adds_a_dimension
    reason: tf2onnx gives a matrix with several new diagonals one more dimension.
    example:
      inputs: x=np.zeros([2, 2], "float32"), y=np.ones([2, 2], "float32")
      code: tf.linalg.set_diag(x, y, k=(0, 1))
      right: "[[1, 1], [0, 1]]"
      prints: "[[[1., 1.], [0., 1.]]]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    runtime: {onnxruntime: ..1.26}
    variant: {op: ReverseSequence}
    outcome: mismatch
    kind: ordinary
    cause: onnx_reverse_of_no_items
    reason: The kernel does not write a sequence of which no item is reversed.
    example:
      inputs: x=np.float32([[1, 2], [3, 4]]), n=np.int32([0, 2])
      code: tf.reverse_sequence(x, n, 1)
      right: "[[1, 2], [4, 3]]"
      prints: "[[0., 0.], [4., 3.]]"
      tf: 2.22.1
      runtime: 1.26.0
      varies: true
  - step: onnxruntime
    variant: {op: ScatterNd, inputs: [ordinary, special]}
    outcome: mismatch
    kind: ordinary
    cause: onnx_scatter_replaces
    reason: The last update at an index replaces the others, where TensorFlow adds them.
    example:
      inputs: x=np.float32([1, 2]), at=np.int32([[0], [0]])
      code: tf.scatter_nd(at, x, [2])
      right: "[3, 0]"
      prints: "[2., 0.]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    variant: {op: OneHot, inputs: ordinary}
    outcome: mismatch
    kind: ordinary
    cause: onnx_one_hot_of_negative
    reason: An index of -1 counts from the end, where TensorFlow sets nothing.
    example:
      inputs: x=np.int32([-1, 0])
      code: tf.one_hot(x, 2)
      right: "[[0, 0], [1, 0]]"
      prints: "[[0., 1.], [1., 0.]]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    variant: {op: AdjustSaturation}
    outcome: mismatch
    kind: ordinary
    cause: onnx_saturation
    reason: tf2onnx sorts the channels, and puts them back with the same permutation in place of its inverse.
    example:
      inputs: x=np.float32([[[0.1, 0.9, 0.5]]])
      code: tf.image.adjust_saturation(x, 0.5)
      right: "[[[0.5, 0.9, 0.7]]]"
      prints: "[[[0.7, 0.5, 0.9]]]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    variant: {op: [QuantizeAndDequantizeV2, QuantizeAndDequantizeV3, QuantizeAndDequantizeV4]}
    outcome: mismatch
    kind: ordinary
    cause: onnx_quantizes_to_8_bits
    reason: tf2onnx quantizes to 8 bits, whatever `num_bits` says.
    example:
      inputs: x=np.float32([0.1, 1.1])
      code: tf.quantization.quantize_and_dequantize(x, -2.0, 1.75, num_bits=4, range_given=True)
      right: "[0, 1]"
      prints: "[0.09375, 1.09375]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    variant: {op: TruncateDiv, dtype: float32}
    outcome: mismatch
    kind: ordinary
    cause: onnx_truncated_division
    reason: tf2onnx divides floats, and does not truncate the result.
    example:
      inputs: x=np.float32([7]), y=np.float32([2])
      code: tf.truncatediv(x, y)
      right: "[3]"
      prints: "[3.5]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    variant: {op: RightShift, dtype: int8}
    outcome: mismatch
    kind: ordinary
    cause: onnx_shift_of_negative
    reason: tf2onnx shifts an int8 as if it had no sign.
    example:
      inputs: x=np.int8([-8, 8]), y=np.int8([1, 1])
      code: tf.bitwise.right_shift(x, y)
      right: "[-4, 4]"
      prints: "[124, 4]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    runtime: {onnxruntime: 1.26}
    variant: {op: [ClipByValue, Maximum, Minimum, Relu6, Sign], dtype: int64}
    outcome: mismatch
    kind: extreme
    cause: onnx_order_of_int64
    reason: The kernels compare some int64 values from 2^31 on wrongly.
    example:
      inputs: x=np.full(16, 3037000498), y=np.ones(16, "int64")
      code: tf.maximum(x, y)[:1]
      right: "[3037000498]"
      prints: "[1]"
      tf: 2.22.1
      runtime: 1.26.0
  - step: onnxruntime
    variant: {op: Pow, dtype: int64}
    outcome: mismatch
    kind: extreme
    cause: onnx_power_of_int64
    reason: The kernel computes in float64, which rounds integers above 2^53.
    example:
      inputs: x=np.int64([2**53 + 1]), y=np.int64([1])
      code: x**y
      right: "[2**53 + 1]"
      prints: "[9007199254740992]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    variant: {op: FloorMod, dtype: float32, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: onnx_remainder_of_large
    reason: tf2onnx writes x - floor(x / y) * y, which rounds a small remainder away.
    example:
      inputs: x=np.float32([1e10]), y=np.float32([3])
      code: x % y
      right: "[1]"
      prints: "[0.]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    variant: {op: Sigmoid, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: onnx_sigmoid_of_negative
    reason: The kernel approximates to a fixed number of places, so a small result is zero.
    example:
      inputs: x=np.float32([-20])
      code: tf.sigmoid(x)
      right: "[2.0611536e-9]"
      prints: "[0.]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    only:
      - {op: AvgPool, inputs: finite}
      - {op: Mean, dtype: float32, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: onnx_mean_overflows
    reason: The sum overflows before it is divided, although the mean is in range.
    example:
      inputs: x=np.float32([[3e38, 3e38]])
      code: tf.reduce_mean(x, 1)
      right: "[3e38]"
      prints: "[inf]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    runtime: {onnxruntime: ..1.26}
    variant: {op: Mean, dtype: int32}
    outcome: mismatch
    kind: extreme
    cause: onnx_mean_overflows
    reason: The sum overflows before it is divided, although the mean is in range.
  - step: onnxruntime
    variant: {op: [Elu, Selu], inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: onnx_elu_of_small
    reason: The kernel computes exp(x) - 1, which rounds a small x away.
    example:
      inputs: x=np.float32([-1e-10])
      code: tf.nn.elu(x)
      right: "[-1e-10]"
      prints: "[0.]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    variant: {op: TopKV2, dtype: int32}
    outcome: mismatch
    kind: extreme
    cause: onnx_top_k_of_integers
    reason: tf2onnx sorts integers as float32, which rounds those above 2^24.
    example:
      inputs: x=np.int32([2**24, 2**24 + 1])
      code: tf.math.top_k(x, 1)[0]
      right: "[2**24 + 1]"
      prints: "[16777216]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    runtime: {onnxruntime: ..1.20}
    variant: {op: [Rsqrt, Sqrt], inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: onnx_sqrt_of_infinity
    reason: The square root of infinity is NaN.
    example:
      inputs: x=np.full(16, np.inf, "float32")
      code: tf.sqrt(x)[:1]
      right: "[np.inf]"
      prints: "[nan]"
      tf: 2.22.1
      runtime: 1.20.1
  - step: onnxruntime
    runtime: {onnxruntime: ..1.26}
    variant: {op: Erf, inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: onnx_erf_of_nan
    reason: The kernel gives 1 for NaN.
    example:
      inputs: x=np.float32([np.nan])
      code: tf.math.erf(x)
      right: "[np.nan]"
      prints: "[1.]"
      tf: 2.22.1
      runtime: 1.26.0
  - step: onnxruntime
    variant: {op: Atan2, inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: onnx_atan2_at_edges
    reason: tf2onnx's formula divides its operands, and so misses infinities and minus zero.
    example:
      inputs: x=np.float32([np.inf]), y=np.float32([np.inf])
      code: tf.atan2(x, y)
      right: "[math.pi / 4]"
      prints: "[nan]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    variant: {op: [MatrixBandPart, Select, SelectV2], inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: onnx_selects_by_multiplying
    reason: tf2onnx selects by multiplying with 0 or 1, so NaN or infinity gets through from the other side.
    example:
      inputs: x=np.float32([0, 2])
      code: tf.where(x > 0, 1 / x, x)
      right: "[0, 0.5]"
      prints: "[nan, 0.5]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    variant: {op: [Max, Min], inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: onnx_maximum_drops_nan
    reason: The kernel keeps the number that it has where it is compared with NaN.
    example:
      inputs: x=np.float32([[1, np.nan, 2]])
      code: tf.reduce_max(x, 1)
      right: "[np.nan]"
      prints: "[2.]"
      tf: 2.22.1
      runtime: 1.32.0
  - step: onnxruntime
    runtime: {onnxruntime: 1.26..}
    variant: {op: [UnsortedSegmentMax, UnsortedSegmentMin], inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: onnx_maximum_drops_nan
    reason: The kernel keeps the number that it has where it is compared with NaN.
  - step: openvino
    variant: {op: [ApproxTopK, AvgPool3DGrad, AvgPoolGrad, BatchToSpace, BesselI0, BesselI0e, BesselI1,
      BesselI1e, Betainc, BiasAddGrad, BiasAddV1, Bitcast, BroadcastGradientArgs, Cholesky, ConcatOffset,
      Conv, Conv2DBackpropFilter, Conv3DBackpropFilterV2, Cross, Cumprod, CumulativeLogsumexp,
      DataFormatDimMap, DataFormatVecPermute, DenseBincount, DepthwiseConv2dNativeBackpropFilter,
      DepthwiseConv2dNativeBackpropInput, Dequantize, Diag, DiagPart, Digamma, EluGrad, Erfinv,
      FakeQuantWithMinMaxArgsGradient, FakeQuantWithMinMaxVarsGradient,
      FakeQuantWithMinMaxVarsPerChannelGradient, FusedBatchNormGrad, FusedBatchNormGradV2,
      FusedBatchNormGradV3, Igamma, IgammaGradA, Igammac, InTopKV2, LRNGrad, LeakyReluGrad, Lgamma,
      LogMatrixDeterminant, LowerBound, MatrixDeterminant, MatrixDiagPart, MatrixDiagPartV2, MatrixDiagPartV3,
      MatrixDiagV2, MatrixDiagV3, MatrixSetDiag, MatrixSetDiagV2, MatrixSetDiagV3, MatrixSolve,
      MatrixTriangularSolve, MaxPool3DGrad, MaxPool3DGradGrad, MaxPoolGrad, MaxPoolGradGrad,
      MaxPoolGradGradV2, MaxPoolGradV2, MirrorPadGrad, Ndtri, NextAfter, Polygamma, PopulationCount, Qr,
      QuantizeAndDequantizeV2, QuantizeAndDequantizeV3, QuantizeAndDequantizeV4, RandomGammaGrad,
      ReciprocalGrad, Relu6Grad, ReluGrad, ResizeBilinearGrad, RsqrtGrad, SelfAdjointEigV2, SeluGrad,
      SigmoidGrad, SoftmaxCrossEntropyWithLogits, SoftplusGrad, SoftsignGrad, SpaceToBatch, SparseMatMul,
      SparseSoftmaxCrossEntropyWithLogits, SqrtGrad, StridedSliceGrad, Svd, TanhGrad, TensorListConcatV2,
      TensorListElementShape, TensorListGather, TensorListPopBack, TensorListSplit, TensorScatterMax,
      TensorScatterMin, TensorScatterSub, TensorStridedSliceUpdate, TridiagonalMatMul, TridiagonalSolve,
      UniqueV2, UnsortedSegmentMin, UnsortedSegmentProd, UpperBound, Zeta]}
    outcome: error
    message: ["No conversion rule found", "no translator found"]
    reason: OpenVINO has no rule for the op.
  - step: openvino
    runtime: {openvino: ..2024.6}
    variant: {op: [Erfc, Expm1, TensorScatterAdd]}
    outcome: error
    message: ["No conversion rule found", "no translator found"]
    reason: OpenVINO has no rule for the op.
  - step: openvino
    runtime: {openvino: ..2025.4}
    variant: {op: UnsortedSegmentMax}
    outcome: error
    message: ["No conversion rule found", "no translator found"]
    reason: OpenVINO has no rule for the op.
  - step: openvino
    variant: {op: ReverseV2}
    outcome: error
    message: ["Conversion is failed", "ReverseV2"]
    reason: OpenVINO reverses along one axis only.
  - step: openvino
    variant: {op: Unique, inputs: empty}
    outcome: error
    message: ["object is not initialized", "non static shape", "intel_cpu"]
    reason: The CPU plugin fails on a tensor with no elements.
  - step: openvino
    runtime: {openvino: ..2025.4}
    variant: {op: [BatchMatMul, Einsum], inputs: empty}
    outcome: error
    message: ["object is not initialized", "non static shape", "intel_cpu"]
    reason: The CPU plugin fails on a tensor with no elements.
  - step: openvino
    variant: {op: UnsortedSegmentSum, inputs: empty}
    outcome: crash
    message: SIGFPE
    reason: The CPU plugin divides by the size of a tensor with no elements.
  - step: openvino
    runtime: {openvino: ..2025.4}
    only:
      - {op: Div, dtype: int8}
      - {op: Div, dtype: int32, inputs: ordinary}
    outcome: mismatch
    kind: ordinary
    cause: openvino_division_of_negatives
    reason: "`Div` of integers gives one too much for a negative quotient that is not whole."
    example:
      inputs: x=np.int32([-7, 7]), y=np.int32([2, 2])
      code: tf.raw_ops.Div(x=x, y=y)
      right: "[-3, 3]"
      prints: "[-2, 3]"
      tf: 2.22.1
      runtime: 2025.4.1
  - step: openvino
    variant: {op: PadV2}
    outcome: mismatch
    kind: ordinary
    cause: openvino_pads_with_zero
    reason: A value to pad with is taken as zero, unless it is a constant.
    example:
      inputs: x=np.float32([1]), y=np.float32([5])
      code: tf.pad(x, [[1, 0]], constant_values=y[0])
      right: "[5, 1]"
      prints: "[0., 1.]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    variant: {op: ScatterNd, inputs: [ordinary, special]}
    outcome: mismatch
    kind: ordinary
    cause: openvino_scatter_replaces
    reason: The last update at an index replaces the others, where TensorFlow adds them.
    example:
      inputs: x=np.float32([1, 2]), at=np.int32([[0], [0]])
      code: tf.scatter_nd(at, x, [2])
      right: "[3, 0]"
      prints: "[2., 0.]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    variant: {op: LRN}
    outcome: mismatch
    kind: ordinary
    cause: openvino_response_normalization
    reason: Local response normalization takes the radius for the size of its window.
    example:
      inputs: x=np.float32([[[[1, 2, 3]]]])
      code: tf.nn.local_response_normalization(x, 1)[0, 0, 0]
      right: "[6**-0.5, 2 * 15**-0.5, 3 * 14**-0.5]"
      prints: "[0.70710677, 0.8944272 , 0.94868326]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    runtime: {openvino: ..2024.6}
    variant: {op: [TensorListLength, ToBool]}
    outcome: mismatch
    kind: ordinary
    cause: openvino_scalar_gets_a_dimension
    reason: A result that should be a scalar has one dimension.
    example:
      inputs: x=np.array(2, "float32")
      code: tf.raw_ops.ToBool(input=x)
      right: "True"
      prints: "[ True]"
      tf: 2.22.1
      runtime: 2024.6.0
  - step: openvino
    variant: {op: ListDiff}
    outcome: mismatch
    kind: ordinary
    cause: openvino_list_diff_indices
    reason: "`ListDiff` gives the values again in place of their indices."
    example:
      inputs: x=np.int32([0])
      code: tf.raw_ops.ListDiff(x=[5, 6, 7], y=[6])[1] + x
      right: "[0, 2]"
      prints: "[5, 7]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    variant: {op: [Abs, Add, AddN, AddV2, BitwiseAnd, BitwiseOr, BitwiseXor, Div, FloorDiv, FloorMod,
      GreaterEqual, Invert, LeftShift, LessEqual, Maximum, Minimum, Mod, Mul, Neg, NotEqual, Pow, Relu,
      RightShift, Round, Square, SquaredDifference, Sub, TruncateDiv, TruncateMod], dtype: int64}
    outcome: mismatch
    kind: extreme
    cause: openvino_narrows_64_bits
    reason: The CPU computes 64-bit types in 32 bits, and gives the results their old types.
    example:
      inputs: x=np.int64([5_000_000_000]), y=np.int64([2])
      code: x * y
      right: "[10_000_000_000]"
      prints: "[1410065408]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    runtime: {openvino: 2025.4..}
    variant: {op: [Bucketize, ClipByValue, Equal, Greater, Less, Relu6, Sign], dtype: int64}
    outcome: mismatch
    kind: extreme
    cause: openvino_narrows_64_bits
    reason: The CPU computes 64-bit types in 32 bits, and gives the results their old types.
  - step: openvino
    variant: {op: Sub, dtype: int8}
    outcome: mismatch
    kind: extreme
    cause: openvino_saturates
    reason: Arithmetic in 8 bits saturates, where TensorFlow's wraps round.
    example:
      inputs: x=np.uint8([200]), y=np.uint8([100])
      code: x + y
      right: "[44]"
      prints: "[255]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    only:
      - {op: Mean, dtype: int32}
      - {op: AvgPool, inputs: finite}
      - {op: Mean, dtype: float32, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_mean_overflows
    reason: The sum overflows before it is divided, although the mean is in range.
    example:
      inputs: x=np.float32([[3e38, 3e38]])
      code: tf.reduce_mean(x, 1)
      right: "[3e38]"
      prints: "[inf]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    only:
      - {op: [Max, Min, ResizeNearestNeighbor], dtype: int32}
      - {op: [Div, FloorDiv, FloorMod, Mod, Pow, Relu, Round, TruncateDiv, TruncateMod], dtype: int32, inputs:
         finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_int32_as_float
    reason: Many kernels compute int32 in float32, which rounds integers above 2^24.
    example:
      inputs: x=np.int32([2**24 + 1]), y=np.int32([1])
      code: x // y
      right: "[2**24 + 1]"
      prints: "[16777216]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    runtime: {openvino: ..2024.6}
    only:
      - {op: [Select, SelectV2], dtype: int32}
      - {op: Abs, dtype: int32, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_int32_as_float
    reason: Many kernels compute int32 in float32, which rounds integers above 2^24.
  - step: openvino
    runtime: {openvino: ..2025.4}
    variant: {op: [GreaterEqual, NotEqual], dtype: int32, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_int32_as_float
    reason: Many kernels compute int32 in float32, which rounds integers above 2^24.
  - step: openvino
    variant: {op: [FloorMod, Mod, TruncateMod], dtype: float32, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_remainder_of_large
    reason: The remainder comes from a rounded quotient, which loses it if the operands are far apart.
    example:
      inputs: x=np.float32([1e10]), y=np.float32([3])
      code: x % y
      right: "[1]"
      prints: "[0.]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    variant: {op: [Elu, Selu], inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_exp_minus_one
    reason: It computes exp(x) - 1, which rounds a small x away.
    example:
      inputs: x=np.float32([1e-10])
      code: tf.math.expm1(x)
      right: "[1e-10]"
      prints: "[0.]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    runtime: {openvino: 2025.4..}
    variant: {op: Expm1, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_exp_minus_one
    reason: It computes exp(x) - 1, which rounds a small x away.
  - step: openvino
    variant: {op: [Log1p, Softplus, Xlog1py], inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_log_of_one_plus
    reason: It computes log(1 + x), which rounds a small x away.
    example:
      inputs: x=np.float32([1e-10])
      code: tf.math.log1p(x)
      right: "[1e-10]"
      prints: "[0.]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    variant: {op: Erf, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_erf_of_small
    reason: The error function is approximated to a fixed number of places, so a small result is zero.
    example:
      inputs: x=np.float32([1e-10])
      code: tf.math.erf(x)
      right: "[2e-10 / math.pi**0.5]"
      prints: "[0.]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    runtime: {openvino: 2025.4..}
    variant: {op: Erfc, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_erf_of_small
    reason: The error function is approximated to a fixed number of places, so a small result is zero.
  - step: openvino
    variant: {op: EuclideanNorm, inputs: finite}
    outcome: mismatch
    kind: extreme
    cause: openvino_norm_overflows
    reason: The squares overflow or underflow, although the norm is in range.
    example:
      inputs: x=np.float32([[3e20, 4e20]])
      code: tf.math.reduce_euclidean_norm(x, 1)
      right: "[5e20]"
      prints: "[inf]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    variant: {op: Exp, inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: openvino_exp_of_nan
    reason: The exponential of NaN is infinity.
    example:
      inputs: x=np.float32([np.nan])
      code: tf.exp(x)
      right: "[np.nan]"
      prints: "[inf]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    runtime: {openvino: 2025.4..}
    variant: {op: Expm1, inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: openvino_exp_of_nan
    reason: The exponential of NaN is infinity.
  - step: openvino
    variant: {op: [Greater, GreaterEqual], inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: openvino_nan_is_greater
    reason: NaN is greater than any number, and any number is greater than NaN.
    example:
      inputs: x=np.float32([np.nan]), y=np.float32([1])
      code: x > y
      right: "[False]"
      prints: "[ True]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    variant: {op: Atan2, inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: openvino_atan2_at_edges
    reason: Its formula divides the operands, and so misses NaN, infinities and minus zero.
    example:
      inputs: x=np.float32([np.inf]), y=np.float32([np.inf])
      code: tf.atan2(x, y)
      right: "[math.pi / 4]"
      prints: "[nan]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    variant: {op: [ClipByValue, Max, Maximum, Min, Minimum, Relu, Relu6], inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: openvino_maximum_drops_nan
    reason: Minimum and maximum may give the other operand in place of NaN.
    example:
      inputs: x=np.float32([np.nan])
      code: tf.nn.relu(x)
      right: "[np.nan]"
      prints: "[0.]"
      tf: 2.22.1
      runtime: 2026.5.1
  - step: openvino
    runtime: {openvino: 2026.5..}
    variant: {op: UnsortedSegmentMax, inputs: special}
    outcome: mismatch
    kind: nonfinite
    cause: openvino_maximum_drops_nan
    reason: Minimum and maximum may give the other operand in place of NaN.
# `nox -s op_rows` writes everything below this line.
sweeps:
  - {op: [Abs, Neg, Sign, Square, Round, Bucketize, Relu, Relu6, ReluGrad, Relu6Grad, Add, AddV2, AddN, Sub,
     Mul, Div, FloorDiv, FloorMod, Mod, TruncateMod, Pow, Maximum, Minimum, SquaredDifference, Equal,
     NotEqual, Less, LessEqual, Greater, GreaterEqual, ClipByValue, Range], dtype: [float32, int32], inputs:
     ordinary}
  - {op: [Sqrt, Rsqrt, Inv, Reciprocal, Exp, Expm1, Log, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh,
     Tanh, Asinh, Acosh, Atanh, Erf, Erfc, Erfinv, Ndtri, Lgamma, Digamma, BesselI0e, BesselI1e, Floor, Ceil,
     Rint, IsFinite, IsInf, IsNan, Identity, Snapshot, StopGradient, PreventGradient, OnesLike, ZerosLike,
     Bitcast, Sigmoid, Softplus, Softsign, LeakyRelu, Elu, Selu, SigmoidGrad, TanhGrad, SqrtGrad, RsqrtGrad,
     ReciprocalGrad, SoftplusGrad, SoftsignGrad, LeakyReluGrad, EluGrad, SeluGrad, IgammaGradA,
     RandomGammaGrad, MulNoNan, RealDiv, DivNoNan, Atan2, Xdivy, Xlogy, Xlog1py, NextAfter, Complex, Igamma,
     Igammac, Betainc, Polygamma, Zeta, ApproximateEqual, Select, SelectV2, Sum, Prod, Mean, Max, Min, ArgMax,
     ArgMin, L2Loss, Cumsum, Cumprod, Softmax, LogSoftmax, SoftmaxCrossEntropyWithLogits,
     SparseSoftmaxCrossEntropyWithLogits, UnsortedSegmentSum, UnsortedSegmentProd, UnsortedSegmentMax,
     UnsortedSegmentMin, TopKV2, InTopKV2, LowerBound, UpperBound, NonMaxSuppressionV4, MatMul, BatchMatMul,
     BatchMatMulV2, SparseMatMul, Einsum, Cross, Cholesky, MatrixInverse, MatrixSolve, MatrixTriangularSolve,
     Qr, Svd, SelfAdjointEigV2, TridiagonalSolve, Diag, DiagPart, MatrixDiag, MatrixDiagV2, MatrixDiagV3,
     MatrixDiagPart, MatrixDiagPartV2, MatrixDiagPartV3, MatrixSetDiag, MatrixSetDiagV2, MatrixSetDiagV3,
     MatrixBandPart, RFFT, RFFT2D, RFFT3D, IRFFT, IRFFT2D, IRFFT3D, Transpose, ConjugateTranspose, Reshape,
     ExpandDims, Squeeze, EnsureShape, PlaceholderWithDefault, IdentityN, BroadcastTo, Tile, Pack, Unpack,
     Concat, ConcatV2, Split, SplitV, Slice, StridedSlice, StridedSliceGrad, TensorStridedSliceUpdate,
     Reverse, ReverseV2, ReverseSequence, Roll, Pad, PadV2, MirrorPad, Gather, GatherV2, GatherNd, ScatterNd,
     TensorScatterAdd, TensorScatterSub, TensorScatterMax, TensorScatterMin, TensorScatterUpdate,
     SparseToDense, DynamicStitch, ParallelDynamicStitch, OneHot, Fill, SpaceToDepth, DepthToSpace,
     SpaceToBatch, SpaceToBatchND, BatchToSpace, BatchToSpaceND, Shape, ShapeN, Size, Rank, Const, LinSpace,
     BiasAdd, BiasAddV1, BiasAddGrad, Conv2D, Conv2DBackpropInput, Conv2DBackpropFilter, Conv3D,
     Conv3DBackpropInputV2, Conv3DBackpropFilterV2, DepthwiseConv2dNative, DepthwiseConv2dNativeBackpropInput,
     DepthwiseConv2dNativeBackpropFilter, AvgPool, MaxPool, MaxPoolV2, AvgPoolGrad, MaxPoolGrad,
     MaxPoolGradV2, MaxPoolGradGrad, MaxPoolGradGradV2, AvgPool3D, MaxPool3D, AvgPool3DGrad, MaxPool3DGrad,
     MaxPool3DGradGrad, LRN, LRNGrad, FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3, FusedBatchNormGrad,
     FusedBatchNormGradV2, FusedBatchNormGradV3, ExtractImagePatches, ResizeBilinear, ResizeBilinearGrad,
     ResizeNearestNeighbor, RGBToHSV, HSVToRGB, AdjustHue, AdjustSaturation, AdjustContrastv2,
     FakeQuantWithMinMaxArgs, FakeQuantWithMinMaxVars, FakeQuantWithMinMaxArgsGradient,
     FakeQuantWithMinMaxVarsGradient, QuantizeAndDequantizeV2, QuantizeAndDequantizeV3, TensorListFromTensor,
     TensorListStack, TensorListLength, TensorListGetItem, TensorListSetItem, TensorListGather,
     TensorListReserve, TensorListPopBack, EmptyTensorList, TensorListPushBack, TensorListSplit,
     TensorListConcatV2, PartitionedCall, StatelessIf, StatelessWhile, BesselI0, BesselI1, EuclideanNorm,
     MatrixDeterminant, LogMatrixDeterminant, CumulativeLogsumexp, Bincount, DenseBincount, TridiagonalMatMul,
     ApproxTopK, Unique, Where, FakeQuantWithMinMaxVarsPerChannel, FakeQuantWithMinMaxVarsPerChannelGradient,
     UniqueV2, ToBool, NonMaxSuppressionV3, BatchMatMulV3, DynamicPartition, QuantizeAndDequantizeV4,
     MirrorPadGrad, Conv], dtype: [float32], inputs: ordinary}
  - {op: [Invert, PopulationCount, BitwiseAnd, BitwiseOr, BitwiseXor, LeftShift, RightShift, ListDiff,
     InvertPermutation, BroadcastArgs, BroadcastGradientArgs, ConcatOffset, DataFormatDimMap,
     DataFormatVecPermute, TensorListElementShape, UnravelIndex], dtype: [int32], inputs: ordinary}
  - {op: [TruncateDiv], dtype: [int32, float32], inputs: ordinary}
  - {op: [LogicalNot, LogicalAnd, LogicalOr, All, Any], dtype: [bool], inputs: ordinary}
  - {op: [Cast], dtype: [float64, int32], inputs: ordinary}
  - {op: [Dequantize], dtype: [uint8], inputs: ordinary}
  - {op: [Abs, Neg, Sign, Pow], dtype: [float32, int32, int64, int8], inputs: finite}
  - {op: [Square, Relu, Relu6, ReluGrad, Relu6Grad, FloorDiv, Less, LessEqual, Greater, GreaterEqual, Add,
     AddV2, AddN, Sub, Mul, Equal, NotEqual, FloorMod], dtype: [float32, int32, int64, int8, uint8], inputs:
     finite}
  - {op: [SquaredDifference, Round, Bucketize, Mod, TruncateMod], dtype: [float32, int32, int64], inputs:
     finite}
  - {op: [Div, TruncateDiv, Maximum, Minimum], dtype: [int8, float32, int32, int64, uint8], inputs: finite}
  - {op: [Sqrt, Reciprocal, Exp, Expm1, Log, Log1p, Sin, Cos, Tan, Tanh, Sigmoid, SigmoidGrad, TanhGrad,
     SqrtGrad, ReciprocalGrad, MulNoNan, RealDiv, Rsqrt, Inv, RsqrtGrad, DivNoNan, Xdivy, Xlogy, Xlog1py,
     Asin, Acos, Atan, Erfinv, Ndtri, Rint, Atan2, NextAfter, ApproximateEqual, Sinh, Cosh, Asinh, Acosh,
     Atanh, Erf, Erfc, Lgamma, Digamma, BesselI0e, BesselI1e, L2Loss, Softmax, LogSoftmax, AvgPool, MaxPool,
     BesselI0, BesselI1, Floor, Ceil, IsFinite, IsInf, IsNan, Softplus, Softsign, LeakyRelu, Elu, Selu,
     SoftplusGrad, SoftsignGrad, LeakyReluGrad, EluGrad, SeluGrad, IgammaGradA, RandomGammaGrad, Complex,
     Igamma, Igammac, Betainc, Polygamma, Zeta, Cholesky, MatrixInverse, MatrixSolve, Svd, SelfAdjointEigV2,
     EuclideanNorm, CumulativeLogsumexp, MatrixTriangularSolve, Qr, LogMatrixDeterminant], dtype: [float32],
     inputs: finite}
  - {op: [Invert, PopulationCount, BitwiseAnd, BitwiseOr, BitwiseXor, LeftShift, RightShift, Cast], dtype:
     [int32, int64, int8, uint8], inputs: finite}
  - {op: [Identity, Snapshot, StopGradient, PreventGradient, OnesLike, ZerosLike, Select, SelectV2, Bitcast,
     TopKV2, Sum, Prod, Mean, UnsortedSegmentSum, Transpose, ConjugateTranspose, Gather, GatherV2, GatherNd,
     TensorScatterUpdate, BiasAddGrad, Max, Min, ArgMax, ArgMin, Cumsum, UnsortedSegmentMax,
     UnsortedSegmentMin, LowerBound, UpperBound, ResizeNearestNeighbor, MatMul], dtype: [float32, int32],
     inputs: finite}
  - {op: [ClipByValue], dtype: [float32, int32, int64, uint8], inputs: finite}
  - {op: [Dequantize], dtype: [uint8], inputs: finite}
  - {op: [Abs, Neg, Sign, Square, Sqrt, Rsqrt, Inv, Reciprocal, Exp, Expm1, Sin, Cos, Tan, Asin, Acos, Atan,
     Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Erfc, Erfinv, Ndtri, Lgamma, Digamma, Floor, Ceil, Rint,
     Round, IsFinite, IsInf, IsNan, OnesLike, ZerosLike, Sigmoid, Softplus, Relu, Relu6, LeakyRelu, Elu, Selu,
     Add, AddV2, AddN, Sub, Mul, MulNoNan, Div, RealDiv, DivNoNan, Pow, Maximum, Minimum, SquaredDifference,
     Atan2, Xdivy, Xlogy, Xlog1py, Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Select, SelectV2,
     ClipByValue, Sum, Prod, Mean, Max, Min, L2Loss, Cumsum, Cumprod, UnsortedSegmentSum, UnsortedSegmentProd,
     UnsortedSegmentMax, UnsortedSegmentMin, MatMul, Diag, DiagPart, MatrixDiag, MatrixDiagV2, MatrixDiagV3,
     MatrixDiagPart, MatrixSetDiag, MatrixBandPart, ScatterNd, TensorScatterAdd, TensorScatterSub,
     TensorScatterMax, TensorScatterMin, OneHot, AvgPool, Log, Log1p, EuclideanNorm], dtype: [float32],
     inputs: special}
  - {op: [Abs, Neg, Sign, Square, Sqrt, Rsqrt, Inv, Reciprocal, Exp, Expm1, Log, Log1p, Sin, Tanh, Floor,
     IsFinite, Sigmoid, Relu, ReluGrad, Add, AddV2, AddN, Mul, Div, RealDiv, Maximum, Equal, Select, SelectV2,
     ClipByValue, Sum, Prod, Max, Min, ArgMax, ArgMin, L2Loss, Cumsum, Cumprod, Softmax, LogSoftmax,
     SoftmaxCrossEntropyWithLogits, SparseSoftmaxCrossEntropyWithLogits, UnsortedSegmentSum,
     UnsortedSegmentProd, TopKV2, InTopKV2, BatchMatMul, Einsum, Cross, Cholesky, MatrixInverse, MatrixSolve,
     MatrixTriangularSolve, MatrixDiagPart, MatrixBandPart, Transpose, ConjugateTranspose, Reshape,
     ExpandDims, Squeeze, Tile, Pack, Unpack, Concat, ConcatV2, Split, SplitV, Slice, StridedSlice, Reverse,
     ReverseV2, Pad, ScatterNd, SpaceToDepth, DepthToSpace, Shape, ShapeN, Size, BiasAdd, BiasAddV1,
     BiasAddGrad, Conv2D, EuclideanNorm, MatrixDeterminant, CumulativeLogsumexp, Bincount, Unique, Where,
     Conv], dtype: [float32], inputs: empty}
