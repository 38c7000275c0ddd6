"""What is known of a tensor, and what an op that calls no function makes of that."""

from __future__ import annotations

from typing import Any, Iterable, NamedTuple

from . import ops


class Trace(NamedTuple):
    """What is known of a tensor from the ops on the way to it."""

    random: bool = False
    random_shape: bool = False
    #: The significant bits of the narrowest float type that was computed in.
    bits: int = 53
    #: If it holds a ranking's indices: the function, the node, and the bits of its scores.
    ranking: tuple[str, str, int] | None = None
    #: The value of a constant truth value, such as a `training` flag.
    truth: bool | None = None
    #: It lies in a branch that a constant has switched off.
    dead: bool = False
    #: A random op with a seed reaches it. Each fresh load then draws the same numbers.
    seeded: bool = False
    #: The values of the signature's inputs reach it, or decide its shape.
    fed: bool = False
    fed_shape: bool = False
    #: Its value or its shape follows a size that the signature leaves open.
    sized: bool = False
    open_shape: bool = False
    #: State that some signature writes reaches it.
    stateful: bool = False
    #: Its inputs or state were computed with, and not only moved.
    computed: bool = False
    #: The variable, table or queue that it stands for.
    handle: str | None = None
    #: It holds the inputs, each value shifted and scaled by constants.
    affine: bool = False
    #: The axis along which it was just stacked from computed tensors.
    stacked: int | None = None
    #: The value of a constant integer.
    number: int | None = None
    #: It repeats a constant, so the inputs can change only its shape.
    tiled: bool = False
    #: An op that quantizes the inputs reaches it.
    quantized: bool = False
    #: The time of day reaches it; a random op that is given its seed does.
    timed: bool = False
    pseudorandom: bool = False
    #: It holds ids that a table, a hash, buckets or a ranking gave, with nothing subtracted.
    ids: bool = False

    @property
    def varies(self) -> bool:
        """Whether two calls of the same size can give it different values."""
        return self.fed or self.stateful


_INHERITED = """
    random random_shape seeded fed fed_shape sized open_shape stateful computed quantized timed
    pseudorandom ids
    """.split()


def join(traces: Iterable[Trace]) -> Trace:
    all_ = list(traces)
    flags: dict[str, Any] = {key: any(getattr(t, key) for t in all_) for key in _INHERITED}
    return Trace(bits=min((trace.bits for trace in all_), default=53), **flags)


def chosen_by(choice: Trace) -> Trace:
    """What a result inherits from the predicate that picked it."""
    return Trace(
        choice.random,
        fed=choice.fed,
        fed_shape=choice.fed,
        sized=choice.sized,
        stateful=choice.stateful,
        timed=choice.timed,
    )


def merged(some: list[Trace], others: list[Trace]) -> list[Trace]:
    return [a if a == b else join([a, b]) for a, b in zip(some, others)]


def simple(scope: str, node: Any, inputs: list[Trace]) -> Trace:
    """The trace of an op that calls no function."""
    op, joined = node.op, join(inputs)
    if op == "Const":
        return Trace(truth=_truth(node), number=_number(node))
    if op in ops.SHAPE_ONLY:
        if op.endswith("Like"):
            shapes: dict[str, Any] = {
                "fed_shape": joined.fed_shape,
                "open_shape": joined.open_shape,
            }
            return Trace(joined.random_shape, joined.random_shape)._replace(**shapes)
        return Trace(joined.random_shape, fed=joined.fed_shape, sized=joined.open_shape)
    if op in ("ArgMax", "ArgMin"):
        return ranked(scope, node, inputs)
    if op in ops.SIZED_BY_VALUES:
        sizes = join(inputs[ops.SIZED_BY_VALUES[op] :])
        joined = joined._replace(
            random_shape=joined.random_shape or sizes.random,
            fed_shape=joined.fed_shape or sizes.fed,
            open_shape=joined.open_shape or sizes.sized,
        )
    elif joined.fed and ops.PARSES.match(op):
        joined = joined._replace(fed_shape=True)
    if op in ("Identity", "Enter", "RefEnter") and inputs:
        joined = joined._replace(handle=inputs[0].handle, stacked=inputs[0].stacked)
    if inputs and (op == "Tile" or (op == "Identity" and inputs[0].tiled)):
        joined = joined._replace(tiled=inputs[0].tiled or not inputs[0].varies)
    if op in ("Pack", "ConcatV2") and sum(trace.computed for trace in inputs) > 1:
        joined = joined._replace(stacked=node.attr["axis"].i if op == "Pack" else inputs[-1].number)
    joined = joined._replace(affine=is_affine(op, inputs))
    if joined.varies and op not in ops.MOVES and op not in ("Cast", "ReadVariableOp"):
        joined = joined._replace(computed=True)
    if op in ops.RANDOM:
        seeded = any(key in node.attr and node.attr[key].i for key in ("seed", "seed2"))
        joined = joined._replace(seeded=True) if seeded else joined._replace(random=True)
    if ops.GIVES_IDS.match(op):
        joined = joined._replace(ids=True)
    elif op in ("Sub", "Neg") or type_of(node, "SrcT") in ops.FLOATS:
        joined = joined._replace(ids=False)
    if op == "Timestamp":
        joined = joined._replace(timed=True)
    if op.startswith("StatelessRandom"):
        joined = joined._replace(pseudorandom=True)
    if joined.varies and (ops.QUANTIZES.match(op) or ops.QUANTIZED_MARK in node.attr):
        joined = joined._replace(quantized=True)
    if op in ops.DECISIONS or (op == "Cast" and type_of(node, "DstT") not in ops.BITS):
        joined = joined._replace(bits=53)
    elif op not in ops.MOVES:
        own = ops.BITS.get(type_of(node, "DstT" if op == "Cast" else "T"), 53)
        joined = joined._replace(bits=min(joined.bits, own))
    if len(inputs) > ops.RELABELS.get(op, len(inputs)):
        joined = joined._replace(ranking=inputs[ops.RELABELS[op]].ranking)
    truth = inputs[0].truth if inputs else None
    if op in ("Identity", "Squeeze", "PlaceholderWithDefault", "LogicalNot") and truth is not None:
        joined = joined._replace(truth=truth != (op == "LogicalNot"))
    return joined


def is_affine(op: str, inputs: list[Trace]) -> bool:
    varying = [trace for trace in inputs if trace.varies]
    alone = len(varying) == 1 and (inputs[0].varies or "Div" not in op)
    return (
        bool(varying)
        and all(t.affine for t in varying)
        and (op in ops.MOVES or (alone and op in ops.AFFINE))
    )


def ranked(scope: str, node: Any, inputs: list[Trace]) -> Trace:
    joined, own = join(inputs), ops.BITS.get(type_of(node, "T"))
    unsorted = "sorted" in node.attr and not node.attr["sorted"].b
    ranking = (scope, node.name, min(joined.bits, own)) if own and not unsorted else None
    return joined._replace(bits=53, ranking=ranking, computed=joined.varies, ids=True)


def type_of(node: Any, key: str) -> int:
    return int(node.attr[key].type) if key in node.attr else 0


def _number(node: Any) -> int | None:
    tensor = node.attr["value"].tensor if "value" in node.attr else None
    values = [*tensor.int_val, *tensor.int64_val] if tensor and not tensor.tensor_shape.dim else []
    return int(values[0]) if values else None


def _truth(node: Any) -> bool | None:
    if type_of(node, "dtype") != ops.BOOL or "value" not in node.attr:
        return None
    tensor = node.attr["value"].tensor
    if tensor.tensor_shape.dim:
        return None
    return any(tensor.bool_val) or any(tensor.tensor_content)
