"""Describe a TFLite file's operators as a meta graph, so that it is read as any other graph is.

Only the edges are faithful, and the names of the ops that branch, clamp, decide or keep state.
"""

from __future__ import annotations

import re
from typing import Any, Sequence

from ..graphs import ops
from . import entry_points
from .tflite_file import IF, WHILE, Operator, Subgraph, TfliteFile

#: TensorFlow's name for each such builtin operator, by its number in TFLite's schema.
_OPS = {
    0: "AddV2",
    2: "ConcatV2",
    6: "Dequantize",
    8: "Floor",
    14: "Sigmoid",
    18: "Mul",
    19: "Relu",
    20: "Relu6",
    21: "Relu6",
    22: "Reshape",
    25: "Softmax",
    28: "Tanh",
    34: "Pad",
    36: "GatherV2",
    41: "Sub",
    42: "RealDiv",
    43: "Squeeze",
    45: "StridedSlice",
    48: "TopKV2",
    53: "Cast",
    55: "Maximum",
    56: "ArgMax",
    57: "Minimum",
    58: "Less",
    61: "Greater",
    62: "GreaterEqual",
    63: "LessEqual",
    64: "Select",
    65: "Slice",
    69: "Tile",
    70: "ExpandDims",
    71: "Equal",
    72: "NotEqual",
    77: "Shape",
    79: "ArgMin",
    82: "Max",
    85: "OneHot",
    89: "Min",
    90: "FloorDiv",
    91: "Any",
    93: "ZerosLike",
    94: "Fill",
    96: "Range",
    103: "Unique",
    104: "Ceil",
    109: "Where",
    110: "Rank",
    114: "Quantize",
    116: "Round",
    IF: "If",
    WHILE: "While",
    120: "NonMaxSuppressionV4",
    121: "NonMaxSuppressionV5",
    123: "SelectV2",
    140: "All",
    142: "VarHandleOp",
    143: "ReadVariableOp",
    144: "AssignVariableOp",
    146: "RandomStandardNormal",
    148: "RandomUniform",
    149: "Multinomial",
    152: "Relu6",
    158: "Sign",
}
_CALLED = {IF: ("then_branch", "else_branch"), WHILE: ("cond", "body")}


def tensor_name(subgraph: int, tensor: int) -> str:
    return f"subgraph{subgraph}/tensor{tensor}"


def function_name(subgraph: int) -> str:
    return f"subgraph{subgraph}"


def place_of(tensor: str) -> tuple[int, int]:
    subgraph, index = re.findall(r"\d+", tensor)[:2]
    return int(subgraph), int(index)


def fill(meta: Any, file: TfliteFile, subgraphs: Sequence[Subgraph]) -> None:
    entries = {entry.subgraph for entry in file.entry_points.values()}
    for number, subgraph in enumerate(subgraphs):
        if number in entries:
            nodes = meta.graph_def.node
            for index in subgraph.inputs:
                nodes.add(name=tensor_name(number, index), op="Placeholder")
        else:
            function = meta.graph_def.library.function.add()
            function.signature.name, nodes = function_name(number), function.node_def
            for index in subgraph.inputs:
                function.signature.input_arg.add(name=tensor_name(number, index))
            for place, index in enumerate(subgraph.outputs):
                dtype = entry_points.type_number(meta, subgraph.dtypes[index])
                function.signature.output_arg.add(name=f"result{place}", type=dtype)
                function.ret[f"result{place}"] = tensor_name(number, index)
        for place, operator in enumerate(subgraph.operators):
            _add(meta, nodes, number, subgraph, place, operator)
    for name, entry in file.entry_points.items():
        number, signature = entry.subgraph, meta.signature_def[name]
        for key, index in entry.inputs.items():
            spec = entry.signature.inputs[key]
            entry_points.describe_tensor(signature.inputs[key], tensor_name(number, index), spec)
        # An interpreter runs every operator, whether or not its result is read.
        every = [f"^{_node_name(number, *one)}" for one in enumerate(subgraphs[number].operators)]
        for key, index in entry.outputs.items():
            inputs = [tensor_name(number, index), *every]
            node = meta.graph_def.node.add(
                name=f"{name}/{key}".replace(":", "_"), op="Identity", input=inputs
            )
            entry_points.describe_tensor(
                signature.outputs[key], node.name, entry.signature.outputs[key]
            )


def _node_name(subgraph: int, place: int, operator: Operator) -> str:
    """An operator goes by its first result, so that `place_of` finds that tensor from either."""
    if operator.outputs:
        return f"{tensor_name(subgraph, operator.outputs[0])}/op"
    return f"{function_name(subgraph)}/op{place}"


def _add(
    meta: Any, nodes: Any, number: int, subgraph: Subgraph, place: int, operator: Operator
) -> None:
    op = _OPS.get(operator.code) or re.sub("^Flex", "", operator.custom) or "Builtin"
    inputs = [index for index in operator.inputs if index >= 0]
    node = nodes.add(name=_node_name(number, place, operator), op=op)
    node.input.extend(tensor_name(number, index) for index in inputs)
    for port, index in enumerate(operator.outputs):
        nodes.add(name=tensor_name(number, index), op="Identity", input=[f"{node.name}:{port}"])
    for attr, called in zip(_CALLED.get(operator.code, ()), operator.options):
        node.attr[attr].func.name = function_name(int(called))
    if op != "Dequantize" and subgraph.scales.keys() & {*inputs, *operator.outputs}:
        node.attr[ops.QUANTIZED_MARK].b = True
    if op == "VarHandleOp":
        node.attr["shared_name"].s = str(operator.options[0]).encode()
    elif op.startswith(("Random", "Multinomial")):
        node.attr["seed"].i = any(operator.options)
    elif op == "Cast":
        for attr, index in (("SrcT", inputs[0]), ("DstT", operator.outputs[0])):
            node.attr[attr].type = entry_points.type_number(meta, subgraph.dtypes[index])
    elif inputs and subgraph.dtypes[inputs[0]] != "float16":  # weights are only stored so
        node.attr["T"].type = entry_points.type_number(meta, subgraph.dtypes[inputs[0]])
