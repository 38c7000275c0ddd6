"""Find the places in a graph where inputs can fail to reach: branches, clamps and last steps."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any, Callable, Iterator, NamedTuple

from ..graphs import ops
from ..graphs.dataflow import Flow
from ..graphs.graph import CALL_OPS, MAIN, Graph, functions_called, node_name, tensor_names
from ..graphs.traces import Trace, is_affine, type_of
from ..messages import Tap
from .parts import choosers

_STRING = 7
#: Python can be handed the floats, these integers, strings and truth values.
_READABLE = (*ops.FLOATS, ops.INT32, 4, 5, 6, _STRING, 9, ops.BOOL)
_ORDERS = ("Less", "LessEqual", "Greater", "GreaterEqual", "Maximum", "Minimum")
_OF_WIDE_INTEGERS = re.compile(r"(Floor|Truncate)?(Div|Mod)|Sub|Bitwise\w+|(Left|Right)Shift")
#: TensorFlow's numbers for int32 and int64.
_WIDE_INTEGERS = (3, 9)
_BOUNDS = ("Maximum", "Minimum", "ClipByValue", "Relu", "Relu6")
_EQUALITIES = ("Equal", "NotEqual")
#: These give one value for a whole range of inputs, and what follows them then sees only that.
_CLAMPS = frozenset(
    """
    Relu Relu6 Maximum Minimum ClipByValue Floor Ceil Round Rint Sign FloorDiv Sigmoid Tanh
    """.split()
)
#: These end a model, by squashing its scores or by deciding on them.
_LAST_STEPS = {*_CLAMPS, *_ORDERS, *_EQUALITIES, *ops.RELABELS} | set(
    "ArgMax ArgMin TopKV2 Softmax Max Min Any All OneHot Quantize Dequantize".split()
)
#: A branch that has only these computes nothing.
_IDLE = re.compile(
    r"(Const|Fill|ZerosLike|OnesLike|Shape|Size|Rank|Cast|NoOp|Assert|Print(V2)?|StringFormat"
    r"|Optional\w+|FakeParam|IdentityN|EnsureShape|ReadVariableOp|Switch|Merge)$"
)
_MOST_NORMALIZED = 64
_MOST_IN_A_CELL = 200
#: A compiled StableHLO module lists the kinds of op that it has.
_HIDDEN_BRANCH = re.compile(rb"\0(case|if)(_v\d)?\0")


class Branch(NamedTuple):
    """A part of a graph that only some inputs exercise."""

    #: The tensor that shows whether it ran. None if that cannot be read.
    tap: Tap | None
    #: The truth value or the index that takes it. None for a clamp, whose result must move.
    choice: bool | int | None
    #: How many branches there are to choose from. A clamp or a factor has none.
    among: int
    node: tuple[str, str]
    words: str

    @property
    def is_a_gate(self) -> bool:
        """Whether everything runs either way, and it only keeps values from showing."""
        return not self.among


class Threshold(NamedTuple):
    """A comparison on which a branch may turn. Without `right`, it is with zero."""

    left: Tap
    right: Tap | None
    #: Only equality flips it.
    exact: bool
    #: It compares sizes, and not values.
    sized: bool
    #: The inputs' values reach it, and not only the state.
    fed: bool
    #: The side that is a constant, if one is.
    constant: Tap | None


class Step(NamedTuple):
    """A float tensor shortly before an output, and the nodes between the two."""

    tap: Tap
    between: tuple[tuple[str, str], ...]


class Sites:
    """What to watch in one signature. `visible` says whether a loader can read a tensor."""

    def __init__(
        self, graph: Graph, name: str, flow: Flow, visible: Callable[[Tap], bool] = lambda _: True
    ) -> None:
        self._graph, self._flow, self._visible = graph, flow, visible
        self._readers: dict[tuple[str, str], list[tuple[Any, str]]] = defaultdict(list)
        traced = {scope for scope, _ in flow.nodes}
        for scope, node in graph.all_nodes():
            for tensor in node.input if scope in traced else ():
                self._readers[scope, node_name(tensor)].append((node, tensor))
        self._made = {key for key, (node, _) in flow.nodes.items() if node.op not in ops.MOVES}
        loops = (node for node, _ in flow.nodes.values() if node.op in ops.LOOPS)
        self._bodies = {node.attr["body"].func.name for node in loops}
        found = (b for key, known in flow.nodes.items() for b in self._branches(key, *known))
        self._outputs = {
            node_name(tensor)
            for info in graph.signatures[name].outputs.values()
            for tensor in tensor_names(info)
        }
        found = (b for b in found if not (b.is_a_gate and self._gives_only_a_shape(b.node)))
        # All the Switch nodes of one TF1 cond share their predicate.
        self.branches = list({(b.tap or b.node, b.choice): b for b in found}.values())
        self.thresholds = [
            one
            for (scope, _), known in flow.nodes.items()
            for one in self._thresholds(scope, *known)
            if all(map(visible, filter(None, one[:2])))
        ]
        self.choosers = [
            one
            for key, known in flow.nodes.items()
            for one in choosers(key, *known)
            if all(map(visible, filter(None, (one.tap, one.whole))))
        ]
        #: The truth values that follow the inputs, and choose among values or weigh them.
        self.masks = set(filter(visible, self._masks()))
        #: The inputs as they are once they have been shifted and scaled.
        self.normalized = list(filter(visible, dict.fromkeys(self._normalized())))[
            :_MOST_NORMALIZED
        ]
        #: The selects in functions. One that never reports while its function runs was pruned.
        self.selects = {
            key
            for key, (node, _) in flow.nodes.items()
            if key[0] != MAIN and node.op in ("Select", "SelectV2")
        }
        self.splits_text = any(node.op.startswith("StringSplit") for node, _ in flow.nodes.values())
        #: Whether it computes with integers in a way that suggests ids, hashes or times.
        self.computes_with_ids = any(
            type_of(node, "T") in _WIDE_INTEGERS and _suggests_ids(node, inputs)
            for node, inputs in flow.nodes.values()
        )
        self.tests_for_nan = any(
            node.op in ("IsNan", "IsFinite", "IsInf") and inputs[0].fed
            for node, inputs in flow.nodes.values()
        )
        #: Whether state that no input reaches meets a bound, which only many calls may bring it to.
        self.counts_to_a_limit = any(
            node.op in _BOUNDS
            and any(one.stateful and one.computed and not one.fed for one in inputs)
            for node, inputs in flow.nodes.values()
        )
        #: Whether an input's values may decide a size, or the number of a loop's turns.
        self.sized_by_values = any(
            trace.fed_shape for _, inputs in flow.nodes.values() for trace in inputs
        ) or any(trace.fed_shape for trace in flow.outputs.values())
        #: The outputs that must move with the inputs, and those that state can move.
        self.fed = {key for key, trace in flow.outputs.items() if trace.fed}
        self.varying = {key for key, trace in flow.outputs.items() if trace.varies}
        self.tiled = {key for key, trace in flow.outputs.items() if trace.tiled}
        outputs = graph.signatures[name].outputs
        self.last_steps = {key: list(self._last_steps(outputs[key])) for key in self.fed}

    def has_fed(self, pattern: str) -> bool:
        """Whether the inputs reach an op whose name matches."""
        return any(
            re.fullmatch(pattern, node.op) and any(one.fed for one in inputs)
            for node, inputs in self._flow.nodes.values()
        )

    @property
    def stated_constants(self) -> list[float]:
        """The numbers in the graph's comparisons, those of its assertions too."""
        nodes = {(scope, node.name): node for scope, node in self._graph.all_nodes()}
        compared = (
            nodes.get((scope, node_name(tensor)))
            for (scope, _), node in nodes.items()
            if node.op in _ORDERS
            for tensor in node.input
        )
        values = (node.attr["value"].tensor for node in compared if node and node.op == "Const")
        numbers = (
            n for v in values for n in (*v.float_val, *v.double_val, *v.int_val, *v.int64_val)
        )
        return sorted({number for number in numbers if abs(number) < 1e9}, key=abs, reverse=True)

    @property
    def boundaries(self) -> list[float]:
        """The ends of the buckets that inputs are sorted into."""
        nodes = (node for node, _ in self._flow.nodes.values() if node.op == "Bucketize")
        return [number for node in nodes for number in node.attr["boundaries"].list.f]

    @property
    def taps(self) -> set[Tap]:
        compared = (tap for one in self.thresholds for tap in one[:2])
        last = (step.tap for steps in self.last_steps.values() for step in steps)
        choosing = (tap for one in self.choosers for tap in (one.tap, one.whole))
        branching = (branch.tap for branch in self.branches)
        return (
            set(filter(None, (*branching, *compared, *last, *choosing, *self.normalized)))
            | self.masks
        )

    def _masks(self) -> Iterator[Tap]:
        for (scope, _), (node, inputs) in self._flow.nodes.items():
            chooses = node.op in ("Select", "SelectV2")
            finds = node.op == "Where" and type_of(node, "T") in (0, ops.BOOL)
            if (chooses or finds or type_of(node, "SrcT") == ops.BOOL) and inputs and inputs[0].fed:
                yield Tap(scope, node.input[0], ops.BOOL)

    def _normalized(self) -> Iterator[Tap]:
        for (scope, _), (node, inputs) in self._flow.nodes.items():
            dtype = type_of(node, "T")
            if dtype in ops.FLOATS and not is_affine(node.op, inputs):
                for tensor, trace in zip(node.input, inputs):
                    # Only the first input of some ops has the type `T`.
                    own = tensor == node.input[0] or node.op in (*_ORDERS, *ops.AFFINE, "ConcatV2")
                    if trace.affine and trace.computed and own and node.op not in ops.SHAPE_ONLY:
                        yield Tap(scope, tensor, dtype)

    def _branches(self, key: tuple[str, str], node: Any, inputs: list[Trace]) -> Iterator[Branch]:
        scope, op, place = key[0], node.op, place_of(key)

        def branch(tap: Tap | None, choice: bool | int, words: str, among: int = 2) -> Branch:
            return Branch(tap if tap and self._visible(tap) else None, choice, among, key, words)

        if op in ops.LOOPS and "cond" in node.attr:
            cond = self._graph.functions.get(node.attr["cond"].func.name)
            results = self._flow.results.get(node.attr["cond"].func.name)
            if cond is not None and results and _is_open(results[0]):
                result = cond.signature.output_arg[0]
                tap = Tap(cond.signature.name, cond.ret[result.name], result.type)
                yield branch(tap, True, f"the body of the loop {place}")
        elif op == "XlaCallModule" and _HIDDEN_BRANCH.search(node.attr["module"].s):
            yield branch(None, True, f"the branches inside the compiled module {place}")
        elif op in ("Switch", "RefSwitch") and len(inputs) == 2 and _is_open(inputs[1]):
            is_loop = self._flow.nodes.get((scope, node_name(node.input[1])), (node,))[0].op
            for side in (True,) if is_loop == "LoopCond" else (True, False):
                if self._switched_side_computes(scope, node, side, inputs[0]):
                    tap = Tap(scope, node.input[1], ops.BOOL)
                    yield branch(tap, side, f"the {str(side).lower()} branch of {place}")
        elif op in ops.CHOICES and inputs and _is_open(inputs[0]):
            if op.endswith("If"):
                tap = Tap(scope, node.input[0], type_of(node, "Tcond") or ops.BOOL)
                for side, attr in ((True, "then_branch"), (False, "else_branch")):
                    if self._computes(node.attr[attr].func.name):
                        yield branch(tap, side, f"the {str(side).lower()} branch of {place}")
                return
            tap, functions = Tap(scope, node.input[0], ops.INT32), node.attr["branches"].list.func
            for index, function in enumerate(functions):
                if self._computes(function.name):
                    yield branch(tap, index, f"branch {index} of {place}", len(functions))
        elif op in ("Select", "SelectV2") and len(inputs) == 3 and _is_open(inputs[0]):
            tap = Tap(scope, node.input[0], ops.BOOL)
            for side, trace in zip((True, False), inputs[1:]):
                if (
                    trace.computed
                    and self._visible(tap)
                    and not (side and self._wraps(scope, node))
                ):
                    yield branch(tap, side, f"the {str(side).lower()} side of the select {place}")
        elif op in ("Mul", "MulNoNan") and type_of(node, "T") in ops.FLOATS and len(inputs) == 2:
            for tensor, factor, other in zip(node.input, inputs, inputs[::-1]):
                # A loop's state may rightly be zero, as a one-step RNN's is.
                carried = scope in self._bodies and (scope, node_name(tensor)) not in self._made
                tap = Tap(scope, tensor, type_of(node, "T"))
                if factor.varies and other.computed and not carried and self._visible(tap):
                    yield Branch(tap, True, 0, key, f"what {place} multiplies, always by zero")
        elif (_is_a_clamp(node) and any(t.varies for t in inputs)) or _reads_a_buffer(node, inputs):
            for tap in self._result(scope, node):
                yield Branch(tap, None, 0, key, f"what follows {place}, whose result never moved")

    def _wraps(self, scope: str, select: Any) -> bool:
        """Keras counts a negative id from the end, even where the model's own ids have no sign."""
        test, operands = self._flow.nodes.get((scope, node_name(select.input[0])), (select, []))
        below_zero = test.op == "Less" and operands[1].number == 0
        return below_zero and operands[0].ids and test.input[0] == select.input[2]

    def _gives_only_a_shape(self, key: tuple[str, str]) -> bool:
        """Keras runs a recurrent cell once before its loop, only to learn the result's shape."""
        scope, function = key[0], self._graph.functions.get(key[0])
        results = set(map(node_name, function.ret.values())) if function else self._outputs
        queue, seen = [key[1]], {key[1]}
        while queue:
            name = queue.pop()
            readers = [
                r for r, _ in self._readers[scope, name] if (scope, r.name) in self._flow.nodes
            ]
            sizes = any(reader.op in ops.SIZED_BY_VALUES for reader in readers)
            if name in results or sizes or not readers or len(seen) > _MOST_IN_A_CELL:
                return False
            new = {reader.name for reader in readers if reader.op not in ops.SHAPE_ONLY} - seen
            seen |= new
            queue += new
        return True

    def _result(self, scope: str, node: Any) -> list[Tap]:
        """A node's only result, under the name by which the graph reads it."""
        function = self._graph.functions.get(scope)
        readers = self._readers[scope, node.name]
        read = [t for one, t in readers if t[0] != "^" and (scope, one.name) in self._flow.nodes]
        read += (
            sorted(t for t in function.ret.values() if node_name(t) == node.name)
            if function
            else []
        )
        dtype = type_of(node, "DstT") or type_of(node, "T")
        return list(filter(self._visible, (Tap(scope, tensor, dtype) for tensor in read[:1])))

    def _computes(self, name: str) -> bool:
        """Whether a branch's function does any work, or lets earlier work through."""
        if name not in self._graph.functions:
            return True
        functions = self._graph.functions
        names = {name, *functions_called(functions[name].node_def, functions)}
        nodes = (node for inner in names for node in functions[inner].node_def)
        passes = any(trace.computed for trace in self._flow.results.get(name, ()))
        return passes or any(node.op not in functions and _works(node) for node in nodes)

    def _switched_side_computes(self, scope: str, switch: Any, side: bool, data: Trace) -> bool:
        ports = (":1", ":output_true:0")
        readers = self._readers[scope, switch.name]
        queue = [node for node, tensor in readers if tensor.endswith(ports) == side]
        if queue and data.computed:
            return True
        seen = set()
        while queue:
            node = queue.pop()
            if _works(node):
                return True
            if node.op != "Merge" and node.name not in seen:
                seen.add(node.name)
                queue += [reader for reader, _ in self._readers[scope, node.name]]
        return False

    def _thresholds(self, scope: str, node: Any, inputs: list[Trace]) -> Iterator[Threshold]:
        dtype = type_of(node, "T")
        if dtype not in _READABLE or dtype == ops.BOOL or not any(map(_is_open, inputs)):
            return
        taps = [Tap(scope, tensor, dtype) for tensor in node.input[: len(inputs)]]
        sized, fed = not any(trace.varies for trace in inputs), any(trace.fed for trace in inputs)
        if node.op in ("Relu", "Relu6"):
            yield Threshold(taps[0], None, False, sized, fed, None)
        elif node.op in (*_ORDERS, *_EQUALITIES, "ClipByValue"):
            for other in range(1, len(inputs)):
                fixed = next((taps[i] for i in (0, other) if not _is_open(inputs[i])), None)
                yield Threshold(taps[0], taps[other], node.op in _EQUALITIES, sized, fed, fixed)

    def _last_steps(self, info: Any) -> Iterator[Step]:
        """Walk back from an output for as long as each op only squashes or relabels one tensor."""
        names, between = tensor_names(info), []
        found = self._graph.source(self._graph.main, names[0], ()) if len(names) == 1 else None
        while found and found[1].op in _LAST_STEPS and not found[0].compiled:
            scope, node = found
            key = scope.function, node.name
            inputs = self._flow.nodes.get(key, (node, []))[1]
            fed = [i for i, trace in enumerate(inputs) if trace.varies]
            if len(fed) != 1 or key in between:
                return
            between.append(key)
            tap = Tap(
                scope.function, node.input[fed[0]], type_of(node, "SrcT") or type_of(node, "T")
            )
            if tap.dtype in ops.FLOATS and node.op not in ops.MOVES and self._visible(tap):
                yield Step(tap, tuple(between))
            found = self._graph.source(scope, tap.tensor, ())


def _suggests_ids(node: Any, inputs: list[Trace]) -> bool:
    """A mask or a length is compared with a constant, and is seldom an int64 that is clipped."""
    fed = [one.fed for one in inputs]
    if _OF_WIDE_INTEGERS.fullmatch(node.op):
        return any(fed)
    if type_of(node, "T") != _WIDE_INTEGERS[1]:
        return False
    return any(fed) if node.op in _BOUNDS else node.op in (*_ORDERS, *_EQUALITIES) and all(fed)


def _is_open(trace: Trace) -> bool:
    """Whether the caller can change it."""
    return trace.varies or trace.sized


def _is_a_clamp(node: Any) -> bool:
    """Integers are left out, since they are mostly sizes, which are meant to stay in bounds."""
    if node.op == "Cast":
        source, result = type_of(node, "SrcT"), type_of(node, "DstT")
        to_integer = source in ops.FLOATS and result not in ops.FLOATS and result in _READABLE
        return to_integer or (source == ops.BOOL and result in ops.FLOATS)
    return node.op in _CLAMPS and type_of(node, "T") in ops.FLOATS


def _reads_a_buffer(node: Any, inputs: list[Trace]) -> bool:
    """The far end of a buffer stays as it was until enough calls have filled it."""
    is_slice = node.op in ("StridedSlice", "Slice") and type_of(node, "T") in ops.FLOATS
    return is_slice and inputs[0].stateful


def _works(node: Any) -> bool:
    return not (node.op in ops.MOVES or node.op in CALL_OPS or _IDLE.match(node.op))


def place_of(key: tuple[str, str]) -> str:
    function = re.sub(r"^__inference_+|_\d+$", "", key[0])
    return f"'{key[1]}'" if key[0] == MAIN else f"'{key[1]}' in {function}"
