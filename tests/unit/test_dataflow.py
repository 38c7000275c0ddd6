"""What a graph says about its outputs: whether they are random, their precision, their ranking."""

import pytest
from tfmatrix.formats import protos
from tfmatrix.worker.graphs.dataflow import Flow
from tfmatrix.worker.graphs.graph import Graph

FLOAT, BOOL, HALF = 1, 10, 19


def traced(*nodes):
    """Each node is its name, its op, its inputs and its attributes. The last is the output."""
    meta = protos.new("MetaGraphDef")
    for name, op, inputs, attributes in (("x", "Placeholder", "", {}), *nodes):
        node = meta.graph_def.node.add(name=name, op=op, input=inputs.split())
        for key, value in attributes.items():
            if key == "value":
                node.attr[key].tensor.bool_val.append(value)
            else:
                setattr(node.attr[key], "i" if key.startswith("seed") else "type", value)
    signature = meta.signature_def["s"]
    signature.inputs["x"].name, signature.outputs["y"].name = "x:0", f"{nodes[-1][0]}:0"
    return Flow(Graph(meta), signature).outputs["y"]


NOISE = ("noise", "RandomUniform", "x", {})


def dropout(training):
    return [
        ("flag", "Const", "", {"dtype": BOOL, "value": training}),
        ("switch", "Switch", "x flag", {}),
        ("noise", "RandomUniform", "switch:1", {}),
        ("y", "Merge", "switch noise", {}),
    ]


@pytest.mark.parametrize(
    ("nodes", "random"),
    [
        ([NOISE, ("y", "Add", "x noise", {})], True),
        ([NOISE, ("y", "Relu", "x ^noise", {})], False),
        ([NOISE, ("y", "Shape", "noise", {})], False),
        ([("noise", "RandomUniform", "x", {"seed2": 3}), ("y", "Add", "x noise", {})], False),
        (dropout(training=True), True),
        (dropout(training=False), False),
    ],
)
def test_an_output_is_random_if_an_unseeded_op_reaches_its_values(nodes, random):
    assert traced(*nodes).random is random


def test_the_narrowest_type_on_the_way_sets_the_precision():
    half = ("half", "Cast", "x", {"DstT": HALF})
    assert traced(half, ("y", "Cast", "half", {"DstT": FLOAT})).bits == 11
    mask = ("mask", "Greater", "half half", {"T": HALF})
    assert traced(half, mask, ("y", "Select", "mask x x", {"T": FLOAT})).bits == 24


def test_indices_keep_their_ranking_through_a_lookup_but_not_through_arithmetic():
    best = ("best", "ArgMax", "x", {"T": FLOAT})
    assert traced(best, ("y", "GatherV2", "x best", {})).ranking == ("", "best", 24)
    assert traced(best, ("y", "Sum", "best", {})).ranking is None
