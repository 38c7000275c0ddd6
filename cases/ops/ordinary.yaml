title: Every XLA op on ordinary inputs, through all five steps
model: generated.py:ordinary
files: [hints.txt]
calls: returned
stateless: true
# Whether oneDNN is on by default depends on the processor. `--device cpu-onednn` turns it on.
requires: {variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
steps:
  - load
  - jit_compile
  - {step: resave, readers: [2.12, 2.15, 2.19, 2.22]}
  - {step: tflite, readers: [2.12, 2.15, 2.19, 2.22]}
  - {step: iree, readers: [2.12, 2.15, 2.19, 2.22]}
expect:
  - step: jit_compile
    variant: {op: ConjugateTranspose}
    outcome: mismatch
    kind: ordinary
    cause: xla_conjugate_of_reals
    reason: XLA conjugates real numbers too. The result is complex, and its bytes are read as real.
  - step: jit_compile
    tf: ..2.22
    variant: {op: Round, dtype: int32}
    outcome: error
    message: real-valued floating-point
    reason: The op is registered for integers, but XLA rounds only floats.
  - step: jit_compile
    tf: 2.4
    variant: {op: Pow, dtype: int32}
    outcome: error
    message: "binary integer op 'power'"
    reason: XLA lacks the op for integers.
  - step: load
    tf: 2.17..2.21
    variant: {op: Round, dtype: int32}
    outcome: mismatch
    kind: ordinary
    cause: round_of_integers
    reason: &round The kernel gives zero for every integer. `tf.round` does not call it for integers.
  - {step: resave, tf: 2.17..2.21, variant: {op: Round, dtype: int32}, outcome: mismatch, reason: *round, kind: ordinary, cause: round_of_integers}
  - step: tflite
    tf: ..2.12
    variant: {op: ReverseV2}
    outcome: mismatch
    kind: ordinary
    cause: tflite_reverse_of_one_axis
    reason: TFLite reverses along the first of the axes that it is given, and ignores the others.
    example:
      inputs: x=np.float32([[1, 2], [3, 4]])
      code: tf.reverse(x, [1, 0])
      right: "[[4, 3], [2, 1]]"
      prints: "[[2., 1.], [4., 3.]]"
      tf: 2.12.1
  - step: tflite
    variant: {op: NonMaxSuppressionV3}
    outcome: mismatch
    message: shape
    kind: ordinary
    cause: tflite_suppression_pads
    reason: TFLite fills the list up with zeros, so box 0 is selected even where it was suppressed.
    example:
      inputs: boxes=np.float32([[0, 0, 1, 1], [0, 0, 1, 1]]), scores=np.float32([1, 2])
      code: tf.image.non_max_suppression(boxes, scores, 2)
      right: "[1]"
      prints: "[1, 0]"
      tf: 2.22.1
  - step: tflite
    only:
      - {op: [Acos, Acosh, AdjustContrastv2, AdjustHue, AdjustSaturation, Angle, ApproximateEqual, Asin,
         Asinh, Atan, Atanh, AvgPool3D, AvgPool3DGrad, AvgPoolGrad, BesselI0, BesselI0e, BesselI1, BesselI1e,
         Betainc, Bincount, BitwiseAnd, BitwiseOr, Cholesky, ClipByValue, Complex, Conj, ConjugateTranspose,
         Conv, Conv2DBackpropFilter, Conv3DBackpropFilterV2, Cosh, Cross, Cumprod, CumulativeLogsumexp,
         DataFormatDimMap, DataFormatVecPermute, DenseBincount, DepthwiseConv2dNativeBackpropFilter,
         DepthwiseConv2dNativeBackpropInput, Dequantize, Diag, DiagPart, Digamma, DynamicPartition, EluGrad,
         Erf, Erfc, Erfinv, EuclideanNorm, ExtractImagePatches, FFT, FFT2D, FFT3D,
         FakeQuantWithMinMaxArgsGradient, FakeQuantWithMinMaxVarsGradient, FakeQuantWithMinMaxVarsPerChannel,
         FakeQuantWithMinMaxVarsPerChannelGradient, FusedBatchNorm, FusedBatchNormGrad, FusedBatchNormGradV2,
         FusedBatchNormGradV3, FusedBatchNormV2, FusedBatchNormV3, HSVToRGB, IFFT, IFFT2D, IFFT3D, IRFFT,
         IRFFT2D, IRFFT3D, Igamma, IgammaGradA, Igammac, InTopKV2, Invert, LRNGrad, LeakyReluGrad, LeftShift,
         LinSpace, LogMatrixDeterminant, LowerBound, MatrixDeterminant, MatrixDiagPart, MatrixDiagPartV2,
         MatrixDiagPartV3, MatrixDiagV2, MatrixDiagV3, MatrixInverse, MatrixSetDiagV2, MatrixSetDiagV3,
         MatrixSolve, MatrixTriangularSolve, MaxPool3D, MaxPool3DGrad, MaxPool3DGradGrad, MaxPoolGrad,
         MaxPoolGradGrad, MaxPoolGradGradV2, MaxPoolGradV2, MaxPoolV2, MirrorPadGrad, Mod, Ndtri, NextAfter,
         PlaceholderWithDefault, Polygamma, PopulationCount, Qr, QuantizeAndDequantizeV3, RFFT3D, RGBToHSV,
         RandomGammaGrad, ReciprocalGrad, Relu6Grad, ReluGrad, ResizeBilinearGrad, Reverse, SelfAdjointEigV2,
         Sinh, SoftplusGrad, SoftsignGrad, SpaceToBatch, StridedSliceGrad, Svd, Tan, TensorScatterMax,
         TensorScatterMin, TensorScatterSub, TensorStridedSliceUpdate, TridiagonalMatMul, TridiagonalSolve,
         TruncateMod, UniqueV2, UnravelIndex, UpperBound, Zeta]}
      - {op: [Relu6, Round], dtype: int32}
      - {op: Softsign, tf: ..2.19}
      - {op: [Bitcast, BitwiseXor, PreventGradient, RightShift], tf: ..2.12}
      - {op: Cast, dtype: float64, tf: ..2.12}
    outcome: error
    message: neither a custom op nor a flex op
    reason: TFLite has no built-in op for it.
  - step: tflite
    variant: {op: [TensorListConcatV2, TensorListGather, TensorListPopBack, TensorListSplit]}
    outcome: error
    message: "failed to legalize operation 'tf.TensorList"
    reason: The converter cannot turn this operation on a list into one on a tensor.
  - step: tflite
    tf: ..2.19
    variant: {op: [FakeQuantWithMinMaxArgs, FakeQuantWithMinMaxVars, QuantizeAndDequantizeV2, QuantizeAndDequantizeV4]}
    outcome: error
    message: "'isSigned' can only be set for 8"
    reason: These rows quantize to 4 bits, and the converter cannot write that type.
  - step: tflite
    variant: {op: [RFFT, RFFT2D]}
    outcome: error
    message: IsPowerOfTwo
    reason: It converts, but TFLite's kernel takes only lengths that are powers of two.
  - step: iree
    tf: 2.15..
    variant: {op: [BesselI0, BesselI1, Bincount, DenseBincount, EmptyTensorList, EuclideanNorm,
      LogMatrixDeterminant, MatrixDeterminant, MatrixDiagPart, MatrixDiagPartV2, MatrixDiagV2,
      MaxPoolGradGradV2, MaxPoolGradV2, MaxPoolV2, NonMaxSuppressionV3, RandomGammaGrad, Reverse, Snapshot,
      TensorListConcatV2, TensorListFromTensor, TensorListGather, TensorListLength, TensorListPopBack,
      TensorListPushBack, TensorListReserve, TensorListSetItem, TensorListSplit, TensorListStack,
      TensorStridedSliceUpdate, UniqueV2, UnravelIndex]}
    outcome: crash
    message: SIGSEGV
    reason: &leftover The importer leaves one of TensorFlow's own ops in the module, and the compiler crashes on it.
  - {step: iree, tf: 2.15, variant: {op: Dequantize}, outcome: crash, message: SIGSEGV, reason: *leftover}
  - step: iree
    only:
      - {op: [MatrixInverse, MatrixSolve, Qr, SelfAdjointEigV2], tf: 2.15..}
      - {op: [Erf, InvertPermutation, TopKV2], tf: 2.19..}
      - {op: Tan, tf: 2.15}
    outcome: error
    message: "'stablehlo.custom_call'"
    reason: TensorFlow emits the op as a custom call, which IREE does not know.
  - step: iree
    tf: 2.15..
    variant: {op: [Cholesky, MatrixTriangularSolve]}
    outcome: error
    message: ["'stablehlo.cholesky'", "'stablehlo.triangular_solve'"]
    reason: IREE has no lowering for these factorisations and solvers.
  - step: iree
    tf: 2.15..
    variant: {op: [FFT, FFT2D, FFT3D, IFFT, IFFT2D, IFFT3D, IRFFT, IRFFT2D, IRFFT3D, RFFT, RFFT2D, RFFT3D]}
    outcome: error
    message: "'stablehlo.fft'"
    reason: IREE has no lowering for these transforms.
  - step: iree
    tf: 2.15..
    variant: {op: [MaxPool3DGrad, MaxPoolGrad]}
    outcome: error
    message: "'stablehlo.select_and_scatter'"
    reason: IREE has no lowering for the gradient of this padded pooling.
  - step: iree
    tf: [2.12, 2.19..]
    variant: {op: Dequantize}
    outcome: error
    message: "'tf.Bitcast'"
    reason: The importer leaves the cast to a quantized type in the module.
  - step: iree
    tf: 2.19..
    variant: {op: [Digamma, IgammaGradA, Polygamma, Zeta]}
    outcome: error
    message: "undefined symbol: truncf"
    reason: For a generic processor the module calls the C library's truncf, which IREE does not link.
  - step: iree
    tf: 2.15..
    variant: {op: ConjugateTranspose}
    outcome: error
    message: are cast incompatible
    reason: The lowering conjugates real numbers too, and cannot cast the complex result back.
  - step: iree
    only:
      - {op: PlaceholderWithDefault, tf: 2.15..}
      - {op: [DynamicPartition, Unique, Where], tf: 2.22..}
    outcome: error
    message: "Dialect `tensor' not found"
    reason: The lowering casts between shapes with `tensor.cast`, which TensorFlow cannot then write.
  - step: iree
    tf: 2.15..2.19
    variant: {op: [DynamicPartition, Unique, Where]}
    outcome: error
    message: [failed to materialize conversion, failed to legalize unresolved materialization]
    reason: The output's size is known only at run time, and TensorFlow cannot convert its type to StableHLO.
  - step: iree
    runtime: {iree: 2023-12}
    variant: {op: Max}
    outcome: mismatch
    kind: ordinary
    cause: iree_maximum_of_negatives
    reason: The maximum of numbers that are all negative comes out as minus zero.
    example:
      script: |
        import subprocess

        import iree.compiler
        import iree.runtime
        import numpy as np
        import tensorflow as tf

        x = np.float32([-3, -1, -2])
        tf.saved_model.save(tf.Module(), "model", tf.function(lambda x: tf.reduce_max(x)).get_concrete_function(x))
        flags = ["--tf-import-type=savedmodel_v1", "--tf-savedmodel-exported-names=serving_default"]
        subprocess.run(["iree-import-tf", *flags, "model", "-o", "model.mlir"], check=True)
        compiled = iree.compiler.compile_file("model.mlir", input_type="stablehlo", target_backends=["llvm-cpu"])
        module = iree.runtime.load_vm_flatbuffer(compiled, driver="local-task")
        got = np.array(module.serving_default(x))
      right: "-1"
      prints: "-0."
      tf: 2.15.1
      packages: [iree-tools-tf==20231218.742, iree-compiler==20231218.742, iree-runtime==20231218.742]
  - step: iree
    runtime: {iree: 2023-12}
    variant: {op: InvertPermutation}
    outcome: mismatch
    kind: ordinary
    cause: iree_scatter_overwrites_indices
    reason: The scatter writes over its own indices while it reads them.
    example:
      script: |
        import subprocess

        import iree.compiler
        import iree.runtime
        import numpy as np
        import tensorflow as tf

        x = np.int32([3, 4, 0, 2, 1])
        tf.saved_model.save(tf.Module(), "model", tf.function(lambda x: tf.math.invert_permutation(x)).get_concrete_function(x))
        flags = ["--tf-import-type=savedmodel_v1", "--tf-savedmodel-exported-names=serving_default"]
        subprocess.run(["iree-import-tf", *flags, "model", "-o", "model.mlir"], check=True)
        compiled = iree.compiler.compile_file("model.mlir", input_type="stablehlo", target_backends=["llvm-cpu"])
        module = iree.runtime.load_vm_flatbuffer(compiled, driver="local-task")
        got = np.array(module.serving_default(x))
      right: "[2, 4, 3, 0, 1]"
      prints: "[3, 4, 0, 0, 1]"
      tf: 2.15.1
      packages: [iree-tools-tf==20231218.742, iree-compiler==20231218.742, iree-runtime==20231218.742]
  - step: iree
    runtime: {iree: 2023-12}
    variant: {op: Betainc}
    outcome: error
    message: "'scf.while' op region control flow edge"
    reason: The compiler lowers the op's loop to one whose operands do not fit together.
  - step: iree
    runtime: {iree: 2023-12}
    variant: {op: ResizeBilinear}
    outcome: error
    message: "'vector.transfer_read' op inferred mask type"
    reason: The compiler vectorises the op with a mask of the wrong rank.
  - step: iree
    runtime: {iree: 2023-02}
    variant: {op: [Acos, Asin, Atan, Atan2]}
    outcome: mismatch
    kind: ordinary
    cause: iree_coarse_arctangent
    reason: This compiler approximates atan2 to 2e-4 only, and atan, asin and acos through it.
    example:
      script: |
        import subprocess

        import iree.compiler
        import iree.runtime
        import numpy as np
        import tensorflow as tf

        x = np.float32([0.5, 1])
        tf.saved_model.save(tf.Module(), "model", tf.function(lambda x: tf.atan(x)).get_concrete_function(x))
        flags = ["--tf-import-type=savedmodel_v1", "--tf-savedmodel-exported-names=serving_default"]
        subprocess.run(["iree-import-tf", *flags, "model", "-o", "model.mlir"], check=True)
        compiled = iree.compiler.compile_file("model.mlir", input_type="mhlo", target_backends=["llvm-cpu"])
        module = iree.runtime.load_vm_flatbuffer(compiled, driver="local-task")
        got = np.array(module.serving_default(x=x)["output_0"])
      right: "np.arctan([0.5, 1])"
      prints: "[0.46364275, 0.7851843 ]"
      tf: 2.12.1
      packages: [iree-tools-tf==20230209.425, iree-compiler==20230209.425, iree-runtime==20230209.425]
      python: "3.10"
  - step: iree
    runtime: {iree: 2023-02}
    variant: {op: [AdjustContrastv2, AdjustHue, AdjustSaturation, BatchMatMulV3, BesselI0e, BesselI1e,
      Betainc, Bincount, Bucketize, Cholesky, ConjugateTranspose, Cross, CumulativeLogsumexp,
      DataFormatDimMap, DataFormatVecPermute, DenseBincount, DepthToSpace,
      DepthwiseConv2dNativeBackpropFilter, DepthwiseConv2dNativeBackpropInput, Diag, DynamicPartition,
      EmptyTensorList, Erfinv, ExtractImagePatches, FFT2D, FFT3D, FakeQuantWithMinMaxArgsGradient,
      FakeQuantWithMinMaxVarsGradient, FakeQuantWithMinMaxVarsPerChannel,
      FakeQuantWithMinMaxVarsPerChannelGradient, HSVToRGB, IFFT2D, IFFT3D, IRFFT2D, IRFFT3D, Igamma,
      IgammaGradA, Igammac, InTopKV2, LRN, LRNGrad, LowerBound, MatrixDiag, MatrixDiagPart, MatrixDiagPartV2,
      MatrixDiagV2, MatrixDiagV3, MatrixInverse, MatrixSetDiag, MatrixSetDiagV2, MatrixSetDiagV3, MatrixSolve,
      MatrixTriangularSolve, MaxPool3DGradGrad, MaxPoolGradGrad, MaxPoolGradGradV2, MaxPoolGradV2, MaxPoolV2,
      MirrorPad, MirrorPadGrad, Ndtri, NonMaxSuppressionV3, NonMaxSuppressionV4, PopulationCount, Qr,
      QuantizeAndDequantizeV2, QuantizeAndDequantizeV3, QuantizeAndDequantizeV4, RFFT2D, RFFT3D, RGBToHSV,
      RandomGammaGrad, ReciprocalGrad, Relu6Grad, ResizeBilinear, ResizeBilinearGrad, ResizeNearestNeighbor,
      Reverse, ReverseSequence, SelfAdjointEigV2, Snapshot, SoftplusGrad, SpaceToBatch, SpaceToDepth,
      SparseToDense, Svd, TensorListConcatV2, TensorListFromTensor, TensorListGather, TensorListLength,
      TensorListPushBack, TensorListReserve, TensorListSetItem, TensorListSplit, TensorListStack,
      TensorStridedSliceUpdate, TridiagonalMatMul, TridiagonalSolve, TruncateMod, Unique, UniqueV2,
      UpperBound, Where]}
    outcome: error
    message: illegal op still exists
    reason: The importer has no lowering for the op.
  - step: iree
    runtime: {iree: 2023-02}
    variant: {op: [Bitcast, FFT, IFFT, IRFFT, MaxPool3DGrad, MaxPoolGrad, NextAfter, RFFT, Tan]}
    outcome: error
    phase: compile
    message: failed to legalize operation
    reason: The op is imported, but the compiler has no lowering for what it becomes.
  - step: iree
    runtime: {iree: 2023-02}
    variant: {op: [PlaceholderWithDefault, TensorListPopBack]}
    outcome: error
    message: must be ranked tensor
    reason: The importer loses the output's rank, and cannot return a tensor without one.
  - step: iree
    runtime: {iree: 2023-02}
    variant: {op: [Angle, Complex, ComplexAbs, Conj, Imag, Real]}
    outcome: error
    message: [could not map abi type 'unknown', unrecognized dtype 'unknown']
    reason: The runtime's Python binding does not know complex numbers.
# `nox -s op_rows` writes everything below this line.
sweeps:
  - {op: [Abs, Neg, Sign, Square, Round, Bucketize, Relu, Relu6, ReluGrad, Relu6Grad, Add, AddV2, AddN, Sub,
     Mul, Div, FloorDiv, FloorMod, Mod, TruncateMod, Pow, Maximum, Minimum, SquaredDifference, Equal,
     NotEqual, Less, LessEqual, Greater, GreaterEqual, ClipByValue, Range], dtype: [float32, int32], tf:
     2.4..}
  - {op: [ComplexAbs, Angle, Real, Imag, Conj, FFT, IFFT, FFT2D, IFFT2D, FFT3D, IFFT3D], dtype: [complex64],
     tf: 2.4..}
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
     TensorListConcatV2, PartitionedCall, StatelessIf, StatelessWhile], dtype: [float32], tf: 2.4..}
  - {op: [BesselI0, BesselI1, EuclideanNorm, MatrixDeterminant, LogMatrixDeterminant], dtype: [float32], tf:
     2.22..}
  - {op: [Invert, PopulationCount, TruncateDiv, BitwiseAnd, BitwiseOr, BitwiseXor, LeftShift, RightShift,
     ListDiff, InvertPermutation, BroadcastArgs, BroadcastGradientArgs, ConcatOffset, DataFormatDimMap,
     DataFormatVecPermute, TensorListElementShape], dtype: [int32], tf: 2.4..}
  - {op: [LogicalNot, LogicalAnd, LogicalOr, All, Any], dtype: [bool], tf: 2.4..}
  - {op: [Cast], dtype: [float64, int32], tf: 2.4..}
  - {op: [TruncateDiv, CumulativeLogsumexp], dtype: [float32], tf: 2.12..}
  - {op: [Bincount, DenseBincount, TridiagonalMatMul], dtype: [float32], tf: 2.10..}
  - {op: [ApproxTopK], dtype: [float32], tf: 2.13..}
  - {op: [Unique, Where, FakeQuantWithMinMaxVarsPerChannel, FakeQuantWithMinMaxVarsPerChannelGradient], dtype:
     [float32], tf: 2.8..}
  - {op: [UniqueV2, ToBool], dtype: [float32], tf: 2.7..}
  - {op: [NonMaxSuppressionV3], dtype: [float32], tf: 2.9..}
  - {op: [BatchMatMulV3, DynamicPartition, QuantizeAndDequantizeV4], dtype: [float32], tf: 2.6..}
  - {op: [MirrorPadGrad], dtype: [float32], tf: 2.5..}
  - {op: [UnravelIndex], dtype: [int32], tf: 2.22..}
  - {op: [Conv], dtype: [float32], tf: 2.14..}
  - {op: [Dequantize], dtype: [uint8], tf: 2.4..}
