"""What the op rows say that a back end cannot do, which a hunt need not find again. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tfmatrix.judge.expectations import applies, point_of
from tfmatrix.model.case import Case
from tfmatrix.model.plan import Cell
from tfmatrix.search.hunt.graph import Graph

#: The graph ops of the statements that are not just their own names in camel case.
_GRAPH_OPS = """
    add:AddV2 subtract:Sub multiply:Mul realdiv:RealDiv floordiv:FloorDiv floormod:FloorMod
    negative:Neg clip_by_value:Maximum silu:Sigmoid l2_normalize:Rsqrt where:SelectV2
    reduce_sum:Sum reduce_max:Max reduce_min:Min reduce_mean:Mean reduce_prod:Prod reduce_any:Any
    reduce_all:All argmax:ArgMax argmin:ArgMin matmul:MatMul top_k:TopKV2 conv2d:Conv2D
    depthwise_conv2d:DepthwiseConv2dNative max_pool2d:MaxPool avg_pool2d:AvgPool
    conv2d_transpose:Conv2DBackpropInput concat:ConcatV2 stack:Pack unstack:Unpack gather:GatherV2
    cond:StatelessIf while_loop:StatelessWhile boolean_mask:Where
    conv2d_gradient:Conv2DBackpropInput max_pool2d_gradient:MaxPoolGrad
    depthwise_conv2d_gradient:DepthwiseConv2dNativeBackpropInput avg_pool2d_gradient:AvgPoolGrad
    resize_gradient:ResizeBilinearGrad strided_slice_gradient:StridedSliceGrad
    mirror_pad_gradient:MirrorPadGrad elu_gradient:EluGrad reverse:ReverseV2
"""
_RENAMED = dict(pair.split(":") for pair in _GRAPH_OPS.split())
#: The rows whose inputs are like those of a random graph.
_ORDINARY = "ordinary"


def graph_op(statement: str) -> str:
    return _RENAMED.get(statement, statement.title().replace("_", ""))


def failing_ops(corpus: Sequence[Case], cell: Cell, step: str) -> set[tuple[str, str]]:
    """The ops and dtypes whose rows are expected to fail in a cell's step."""
    return {pair for case in corpus if step in case.steps for pair in _failing(case, cell, step)}


def _failing(case: Case, cell: Cell, step: str) -> Iterator[tuple[str, str]]:
    here = point_of(cell, step)
    for labels in (variant.labels for variant in case.variants):
        if {"op", "dtype"} <= labels.keys() and labels.get("inputs", case.path.stem) == _ORDINARY:
            point = replace(here, labels=labels)
            if any(applies(one, point) for one in case.expectations_for(labels)):
                yield labels["op"], labels["dtype"]


def without(graph: Graph, failing: set[tuple[str, str]]) -> Graph:
    """The graph, with inputs in place of the statements that have such an op."""
    return graph.subgraph(
        [
            n
            for n in graph.kept
            if (graph_op(graph.nodes[n].op), graph.operand_type(n)) not in failing
        ]
    )
