"""How to call each op that has attributes, in any combination of them.

Every boolean and enumerated attribute in an op's definition is varied. An entry adds the values of
others, and of inputs such as axes. Its expression is as in hints.txt, and `op` gets each of the
values by its name. `A` has them too, and the other names are those of `attributes.py`.
"""

#: These choose a kernel, mark a gradient, or ask for a result that is not defined.
NOT_VARIED = {"use_cudnn_on_gpu", "grad_a", "grad_b", "grad_x", "grad_y", "aggregate_to_topk"}
#: These take no wider type, so XLA has only the plain call to be compared with.
NOT_WIDENED = {
    *("Dequantize", "FusedBatchNorm"),
    *("FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxArgsGradient"),
}

_AXES = {"axis": [0, -1, -2]}
_REDUCED = {"axis": [-1, [0, -2], []]}
#: Strides and dilations are given for the dimensions of space alone.
_STRIDES = {"strides": [[1, 1], [2, 1], [2, 3]]}
_DILATED = {**_STRIDES, "dilations": [[1, 1], [2, 1]]}
_DEPTHWISE = {"strides": [[1, 1], [2, 2]], "dilations": [[1, 1], [2, 2]]}
_DILATED_3D = {"strides": [[1, 1, 1], [2, 1, 2]], "dilations": [[1, 1, 1], [1, 2, 1]]}
_POOLED = {**_STRIDES, "ksize": [[2, 2], [3, 2]]}
_POOLED_3D = {"strides": [[1, 1, 1], [2, 1, 2]], "ksize": [[2, 2, 2], [1, 3, 2]]}
_SIZES = {"size": [[6, 8], [5, 7], [2, 3], [1, 1]]}
_IMAGE, _VOLUME, _FILTERS = "laid(x_1x5x6x2)", "laid(x_1x3x4x4x2)", "y_3x2x2x3"
_UNLIKE, _UNLIKE_3D = "laid(b_1x5x6x2)", "laid(b_1x3x4x4x2)"


def _convolutions(name, image, filters, values, ending=""):
    back = f"like(z_200, same(R.{name})({image}, {filters}))"
    return {
        name: (f"op({image}, {filters})", values),
        f"{name}BackpropInput{ending}": (f"op({image}.shape, {filters}, {back})", values),
        f"{name}BackpropFilter{ending}": (f"op({image}, {filters}.shape, {back})", values),
    }


def _pools(image, unlike, values, ending=""):
    pooled = f"same(R.MaxPool{ending})({unlike})"
    averaged = f"same(R.AvgPool{ending})({image})"
    second = "" if ending else " MaxPoolGradGradV2"
    return {
        f"AvgPool{ending} MaxPool{ending}{'' if ending else ' MaxPoolV2'}": (
            f"op({image})",
            values,
        ),
        f"AvgPool{ending}Grad": (f"op({image}.shape, like(z_200, {averaged}))", values),
        f"MaxPool{ending}Grad{'' if ending else ' MaxPoolGradV2'}": (
            f"op({unlike}, {pooled}, like(z_200, {pooled}))",
            values,
        ),
        f"MaxPool{ending}GradGrad{second}": (
            f"op({unlike}, {pooled}, like(z_200, {unlike}))",
            values,
        ),
    }


_MOMENTS = "*tf.nn.moments(tf.cast(x_2x3x4x2, tf.float32), [0, 1, 2])"
_NORMED = "laid(y_2x3x4x2), laid(x_2x3x4x2), f_2"
_RANGE = "x_4x3, *ends(-2.0, 1.75)"
_ENTRIES = {
    "Cast": ("op(x_12, DstT=tf.bfloat16) * 1 > 1", {}),
    "Equal NotEqual": ("op(k_2x4, tf.reverse(k_2x4, [1]))", {}),
    "Sum Prod Mean Max Min EuclideanNorm All Any": ("op(x_2x3x4)", _REDUCED),
    "ArgMax ArgMin": ("op(b_2x3x4)", {"dimension": _AXES["axis"]}),
    "Cumsum Cumprod CumulativeLogsumexp": ("tf.maximum(op(x_2x3x4), -999)", _AXES),
    "DenseBincount": ("op(i_2x5, 3, x_2x5[:0, 0] if A['binary_output'] else x_2x5)", {}),
    "TopKV2": ("tf.sort(op(b_3x6, 4)[0])", {}),
    "ApproxTopK": ("op(b_3x6, k=2)[0]", {}),
    "UniqueV2": ("op(k_9)", {"axis": [[0], [-1]]}),
    "NonMaxSuppressionV4": ("op(tf.concat([u_6x2, u_6x2 + 1], 1), n_6, 4, 0.5, 0.0)[1]", {}),
    "MatMul SparseMatMul": ("op(x_4x4, y_4x4)", {}),
    "BatchMatMul BatchMatMulV2": ("op(x_2x4x4, y_2x4x4)", {}),
    "BatchMatMulV3": ("op(x_2x4x4, y_1x4x4, Tout=dtype)", {}),
    "MatrixInverse": ("op(m_2x4x4)", {}),
    "MatrixSolve MatrixTriangularSolve": ("op(m_2x4x4, x_2x4x3)", {}),
    "Qr": ("tf.abs(op(m_4x4[:, :3])[1])", {}),
    "Svd": ("op(m_4x4[:, :3])[0]", {}),
    "SelfAdjointEigV2": ("op(w_4x4)[0]", {}),
    "TridiagonalSolve": ("op(tf.stack([s_4, n_4 + 3, u_4]), x_4x2)", {}),
    "MatrixDiagV3": ("op(x_3x3, [-1, 1], 3, 4, 7)", {}),
    "MatrixDiagPartV3": ("op(x_3x4, [-1, 2], 7)", {}),
    "MatrixSetDiagV3": ("op(x_3x4, y_4x3, [-1, 2])", {}),
    "ExpandDims": ("op(x_3x4)", _AXES),
    "Pack": ("op([x_3x2, y_3x2])", _AXES),
    "Unpack": ("op(x_2x2x2, num=2)", _AXES),
    "Concat": ("op(values=[x_2x3x2, y_2x3x2])", {"concat_dim": _AXES["axis"]}),
    "ConcatV2": ("op([x_2x3x2, y_2x3x2])", _AXES),
    "Split": ("op(value=x_2x4x2, num_split=2)", _AXES),
    "SplitV": ("op(x_3x4x2, [1, -1], num_split=2)", _AXES),
    "ReverseV2": ("op(x_2x3x4)", {"axis": [[-1], [0, -2], []]}),
    "ReverseSequence": ("op(x_4x4x4, i_4)", {"seq_dim": [1, 2], "batch_dim": [0, 1]}),
    "Roll": ("op(x_2x3x4)", {**_AXES, "shift": [1, -5]}),
    "MirrorPad": ("op(x_3x4, [[2, 1], [0, 3]])", {}),
    "MirrorPadGrad": ("op(x_6x7, [[2, 1], [0, 3]])", {}),
    "Gather": ("op(x_3x4, i_2x2)", {}),
    "GatherV2": ("op(x_3x3x3, i_3x2)", {"axis": [1, -1, -2], "batch_dims": [0, 1, -1]}),
    "SparseToDense": ("op([[0, 1], [2, 0]], [3, 2], x_2, y_)", {}),
    "OneHot": ("op(i_2x4 - 1, 3, x_, y_)", {"axis": [0, 1, -1]}),
    "SpaceToDepth": ("op(laid(x_1x4x6x4), block_size=2)", {}),
    "DepthToSpace": ("op(laid(x_1x2x3x16), block_size=2)", {}),
    "BiasAdd": ("op(laid(x_2x3x5x4), y_4)", {}),
    "BiasAddGrad": ("op(laid(x_2x3x5x4))", {}),
    "Conv": (f"op({_IMAGE}, {_FILTERS})", _DILATED),
    **_convolutions("Conv2D", _IMAGE, _FILTERS, _DILATED),
    **_convolutions("DepthwiseConv2dNative", _IMAGE, _FILTERS, _DEPTHWISE),
    **_convolutions("Conv3D", _VOLUME, "y_2x2x3x2x2", _DILATED_3D, "V2"),
    **_pools(_IMAGE, _UNLIKE, _POOLED),
    **_pools(_VOLUME, _UNLIKE_3D, _POOLED_3D, "3D"),
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3": (
        "op(laid(x_2x3x4x2), f_2, h_2, *([[], []] if A['is_training'] else [h_2, f_2]))[:3]",
        {},
    ),
    "FusedBatchNormGrad FusedBatchNormGradV2": (f"op({_NORMED}, {_MOMENTS})[:3]", {}),
    "FusedBatchNormGradV3": (f"op({_NORMED}, {_MOMENTS}, f_2)[:3]", {}),
    "ExtractImagePatches": (
        "op(x_1x5x6x2, ksizes=[1, 2, 3, 1])",
        {**_STRIDES, "rates": [[1, 1], [2, 1]]},
    ),
    "ResizeBilinear ResizeNearestNeighbor": ("op(x_1x3x4x2)", _SIZES),
    "ResizeBilinearGrad": ("op(like(f_200, [1, *A['size'], 2]), x_1x3x4x2)", _SIZES),
    "FakeQuantWithMinMaxArgs": ("op(x_12, min=-2, max=1.75, num_bits=4)", {}),
    "FakeQuantWithMinMaxVars": ("op(x_12, -2.0, 1.75, num_bits=4)", {}),
    "FakeQuantWithMinMaxVarsPerChannel": ("op(x_6x2, -f_2, h_2, num_bits=4)", {}),
    "FakeQuantWithMinMaxArgsGradient": ("op(y_12, x_12, min=-2, max=1.75, num_bits=4)", {}),
    "FakeQuantWithMinMaxVarsGradient": ("op(y_12, x_12, -f_, h_, num_bits=4)", {}),
    "FakeQuantWithMinMaxVarsPerChannelGradient": ("op(y_6x2, x_6x2, -f_2, h_2, num_bits=4)", {}),
    "QuantizeAndDequantizeV2 QuantizeAndDequantizeV4": (
        f"op({_RANGE}, num_bits=4)",
        {"axis": [-1, 1]},
    ),
    "QuantizeAndDequantizeV3": (f"op({_RANGE}, 4)", {"axis": [-1, 1]}),
    "Dequantize": ("op(tf.bitcast(x_12, tf.quint8), 1.0, 6.0)", {}),
    "TensorListSetItem": ("stacked(op(items(x_3x2), i_, y_2))", {}),
}
TABLE = {op: entry for ops, entry in _ENTRIES.items() for op in ops.split()}
