"""What a graph's calls must reach, and the search for them, on models that numpy computes."""

import numpy as np
import pytest
from fakes import FLOAT, graph
from tfmatrix.worker.coverage import state, trials
from tfmatrix.worker.coverage.search import find_calls
from tfmatrix.worker.coverage.sites import Sites
from tfmatrix.worker.coverage.tally import Seen, Tally
from tfmatrix.worker.coverage.trials import Trials
from tfmatrix.worker.coverage.variations import Variations
from tfmatrix.worker.data import literals
from tfmatrix.worker.data.calls import Call, Rule, read_calls, write_calls
from tfmatrix.worker.data.tensors import make
from tfmatrix.worker.formats import entry_points
from tfmatrix.worker.graphs.dataflow import Flow
from tfmatrix.worker.graphs.graph import Graph
from tfmatrix.worker.messages import Exercise, Signature, StartingCalls, TensorSpec, WrittenCall

NAME, BOOL = "serving_default", 10
SPECS = Signature({"x": TensorSpec("float32", [None, 2])}, {})
OPS = {
    "Sin": np.sin,
    "Neg": np.negative,
    "Floor": np.floor,
    "Mul": np.multiply,
    "Add": np.add,
    "Greater": np.greater,
    "Less": np.less,
    "IsNan": np.isnan,
    "NotEqual": np.not_equal,
    "Count": lambda x: x.sum(1, "int32"),
    "LogicalAnd": np.logical_and,
    "SelectV2": np.where,
    "Relu": lambda x: np.maximum(x, 0),
    "Sub": np.subtract,
    "Mean": np.mean,
    "Log": np.log,
    "Max": np.max,
}


def sites_of(meta, mutable=()):
    found = Graph(meta)
    return Sites(found, NAME, Flow(found, found.signatures[NAME], mutable))


def searched(*nodes, converted=False, stateful=False, search=True, **constants):
    """Search a graph whose last node is `y`, and return its trials."""
    sites = sites_of(graph(*((name, "Const", "") for name in constants), *nodes))

    def run(tally, call):
        values = {"x": call.inputs["x"].array} | {k: np.float32(v) for k, v in constants.items()}
        with np.errstate(all="ignore"):
            for name, op, inputs, *_ in nodes:
                values[name] = OPS[op](*(values[one] for one in inputs.split()))
        seen = Seen(tally, call, True)
        for tap in sites.taps:
            seen.report(tap, values[tap.tensor])
        seen.outputs = {"y": make(values["y"].dtype.name, values["y"])}
        return seen

    def build(inputs):
        return literals.build_calls([WrittenCall(inputs)], SPECS)[0]

    recipe = {"generate": "uniform", "shape": [3, 2], "dtype": "float32", "unchecked": True}
    pair, rules = [{"x": recipe | {"seed": seed}} for seed in (1, 2)], {"y": Rule()}
    found = Trials(build, run, Tally(sites, rules), rules, stateful)
    find_calls(found, [Variations(pair, SPECS.inputs, {}, False)], search, converted)
    return found


def missed(search):
    return [branch.words for branch, taken in search.tally.branches().items() if not taken]


WORK = ("work", "Sin", "x"), ("y", "SelectV2", "p work x")


@pytest.mark.parametrize("threshold", [16, -700, 3e7])
def test_a_threshold_is_crossed(threshold):
    test = ("p", "Greater" if threshold > 0 else "Less", "x c")
    assert missed(searched(test, *WORK, c=threshold)) == []


def test_a_narrow_window_behind_a_scale_is_found():
    level = ("mean", "Mean", "x"), ("level", "Mul", "mean scale")
    window = ("a", "Greater", "level low"), ("b", "Less", "level high"), ("p", "LogicalAnd", "a b")
    assert missed(searched(*level, *window, *WORK, scale=1 / 255, low=0.7, high=0.71)) == []


def test_a_branch_that_no_input_takes_is_named():
    never = ("wave", "Sin", "x"), ("p", "Greater", "wave c")
    assert missed(searched(*never, *WORK, c=2)) == ["the true side of the select 'y'"]


def test_a_clamp_that_holds_everything_back_is_opened_though_the_output_moves():
    nodes = ("less", "Sub", "x c"), ("gate", "Relu", "less"), ("y", "Add", "x gate")
    search = searched(*nodes, c=5000)
    assert missed(search) == []
    assert max(seen.call.inputs["x"].array.max() for _, seen in search.kept) > 5000


def test_a_factor_that_is_always_zero_holds_back_what_it_multiplies():
    nodes = ("zero", "Sub", "x x"), ("work", "Sin", "x"), ("gated", "Mul", "zero work")
    assert missed(searched(*nodes, ("y", "Add", "x gated"))) == [
        "what 'gated' multiplies, always by zero"
    ]


def test_a_branch_is_also_taken_by_a_call_that_is_otherwise_plain():
    search = searched(("top", "Max", "x"), ("p", "Greater", "top c"), *WORK, c=100)
    arrays = [trial.arrays["x"] for trial in search.kept]
    assert any(x.max() > 100 and np.abs(x).max(0).min() <= 1 for x in arrays)


def test_calls_come_from_the_range_that_the_model_normalizes():
    nodes = ("centred", "Sub", "x mean"), ("scaled", "Mul", "centred scale"), ("y", "Sin", "scaled")
    search = searched(*nodes, mean=[2020, 1e5], scale=[1 / 3, 1 / 500])
    scaled = [(trial.arrays["x"] - [2020, 1e5]) / [3, 500] for trial in search.kept]
    assert any(0.3 < np.abs(values).max() < 1.1 for values in scaled)


MASKED = ("p", "NotEqual", "x c"), *WORK


@pytest.mark.parametrize("stateful", [False, True])
def test_a_model_with_a_mask_gets_a_row_that_is_all_padding(stateful):
    search = searched(*MASKED, stateful=stateful, c=-999)
    padding = [trial.arrays["x"] == -999 for trial in search.kept]
    assert any(rows[0].all() and not rows[1:].any() for rows in padding)
    assert not search.lacks_padding


@pytest.mark.parametrize(("shift", "padding"), [(1, -1), (-5, 0)])
def test_a_mask_after_a_shift_gets_a_row_of_what_callers_pad_with(shift, padding):
    shifted = ("ids", "Add", "x shift"), ("p", "NotEqual", "ids c")
    search = searched(*shifted, *WORK, shift=shift, c=padding + shift)
    padded = [trial.arrays["x"] == padding for trial in search.kept]
    assert any(rows[0].all() and not rows[1:].any() for rows in padded)


@pytest.mark.parametrize(("op", "bound"), [("Less", 49), ("Greater", -7)])
def test_a_mask_that_comes_from_a_bound_hides_a_whole_row(op, bound):
    search = searched(("p", op, "x c"), *WORK, c=bound)
    masks = [OPS[op](trial.arrays["x"], bound) for trial in search.kept]
    assert any(not rows[0].any() and rows[1:].all() for rows in masks)


def test_padding_has_a_budget_of_its_own(monkeypatch):
    monkeypatch.setattr(trials, "MOST_TRIALS", 12)
    search = searched(*MASKED, c=-999)
    assert any((trial.arrays["x"][0] == -999).all() for trial in search.kept)
    assert not search.lacks_padding


def test_padding_that_was_not_tried_is_left_over(monkeypatch):
    assert searched(*MASKED, search=False, c=-999).lacks_padding
    assert not searched(("y", "Sin", "x"), search=False).lacks_padding
    monkeypatch.setattr(trials, "MOST_TRIALS", 2)
    assert searched(*MASKED, c=-999).lacks_padding


def test_a_count_is_compared_on_both_signs_of_the_size_at_which_it_starts():
    nodes = ("p", "Greater", "x c"), ("y", "Count", "p")
    arrays = [trial.arrays["x"] for trial in searched(*nodes, converted=True, c=20).kept]
    assert any(len(x) == 512 and x.min() < -20 < 20 < x.max() for x in arrays)


NAN_TEST = ("missing", "IsNan", "x"), ("filled", "SelectV2", "missing zero x")


@pytest.mark.parametrize("masked", [False, True])
def test_nan_does_not_open_a_gate(masked):
    shut = ("s", "Sin", "x"), ("below", "Sub", "s two"), ("gate", "Relu", "below")
    gated = ("gated", "Mul", "gate s"), ("sum", "Add", "gated filled")
    last = ("y", "SelectV2", "missing zero sum") if masked else ("y", "Neg", "sum")
    words = missed(searched(*NAN_TEST, *shut, *gated, last, zero=0, two=2))
    assert words == [
        "what follows 'gate', whose result never moved",
        "what 'gated' multiplies, always by zero",
    ]


def test_a_branch_that_only_nan_takes_to_an_answer_of_nan_is_not_covered():
    sides = ("s", "Sin", "x"), ("p", "Less", "s two"), ("work", "Mul", "s s")
    search = searched(*NAN_TEST, *sides, ("y", "SelectV2", "p filled work"), zero=0, two=2)
    assert missed(search) == ["the false side of the select 'y'"]


def test_calls_that_give_nan_are_not_kept():
    kept = searched(("y", "Log", "x")).kept
    assert len(kept) >= 2
    assert all(np.isfinite(seen.outputs["y"].array).all() for _, seen in kept)


def test_the_last_tensor_that_moves_stands_in_only_for_a_last_step():
    flag = searched(("wave", "Sin", "x"), ("y", "Greater", "wave c"), c=2).tally
    assert flag.unmoved == ["y"]
    assert flag.last_moving(["y"])["y"].tap.tensor == "wave"
    stuck = ("wave", "Sin", "x"), ("zero", "Mul", "wave c"), ("y", "Sin", "zero")
    assert searched(*stuck, c=0).tally.last_moving(["y"]) == {}


def test_a_search_finds_the_same_calls_again():
    first, second = (searched(("p", "Greater", "x c"), *WORK, c=3e7) for _ in range(2))
    assert [inputs for inputs, _ in first.kept] == [inputs for inputs, _ in second.kept]


def cond(predicate, *true_side):
    return graph(
        ("c", "Const", ""),
        ("p", "Greater", predicate),
        ("switch", "Switch", "x p"),
        *true_side,
        ("y", "Merge", "switch side"),
    )


@pytest.mark.parametrize(
    ("meta", "sides"),
    [
        (cond("x c", ("side", "Sin", "switch:1")), [True]),
        (cond("x c", ("side", "Identity", "switch:1")), []),  # it computes nothing
        (cond("c c", ("side", "Sin", "switch:1")), []),  # no caller can change it
    ],
)
def test_only_a_branch_that_computes_and_can_be_taken_counts(meta, sides):
    assert [branch.choice for branch in sites_of(meta).branches] == sides


@pytest.mark.parametrize(
    ("op", "operands", "sides"),
    [
        ("Add", "found one", [False]),
        ("Sub", "found one", [True, False]),
        ("Add", "x one", [True, False]),
    ],
)
def test_an_id_is_counted_from_the_end_only_if_it_can_be_negative(op, operands, sides):
    constants = ("zero", "Const", ""), ("one", "Const", "")
    ids = ("found", "Bucketize", "x"), ("ids", op, operands), ("p", "Less", "ids zero")
    meta = graph(*constants, *ids, ("late", "Add", "ids one"), ("y", "SelectV2", "p late ids"))
    meta.graph_def.node[1].attr["value"].tensor.int_val.append(0)
    assert [branch.choice for branch in sites_of(meta).branches] == sides


def test_an_output_must_move_only_if_the_values_of_an_input_reach_it():
    nodes = ("c", "Const", ""), ("fixed", "Sin", "c"), ("size", "Size", "x"), ("hits", "Where", "x")
    meta = graph(*nodes, ("count", "Size", "hits"), outputs=["fixed", "size", "count"])
    assert sites_of(meta).fed == {"count"}


def test_signatures_share_state_through_the_variables_that_they_use():
    handles = [(name, "VarHandleOp", "") for name in "abc"]
    reads = [(f"read_{name}", "ReadVariableOp", name) for name in "abc"]
    writes = ("fill", "AssignVariableOp", "a x"), ("copy", "AssignVariableOp", "b read_a")
    ends = ("filled", "Identity", "x ^fill"), ("copied", "Identity", "x ^copy")
    meta = graph(*handles, *reads, *writes, *ends, signatures=())
    for name in ("filled", "copied", "read_b", "read_c"):
        meta.signature_def[name].outputs["y"].name = f"{name}:0"
    flows = {name: Flow(Graph(meta), one) for name, one in meta.signature_def.items()}
    assert state.writers_for("read_b", flows) == ["filled", "copied"]
    assert state.writers_for("read_c", flows) == []


def test_a_reader_looks_after_each_turn_of_a_writer_and_that_order_is_stored(tmp_path):
    own, theirs = ([Call({"x": make("float32", value)})] for value in (1, 2))
    calls = state.exercised(own, [("update", theirs)], Exercise(turns=16))
    write_calls(str(tmp_path / "calls"), calls, {})
    before = [[one.signature for one in c.before] for c in read_calls(str(tmp_path / "calls"))]
    assert before == [[], *[["update"]] * 16, []]
    assert len(state.exercised(own, [], Exercise(turns=16, writes=True))) == 16


def test_a_reader_looks_after_every_call_that_the_user_gave_a_writer():
    own, theirs = ([Call({"x": make("float32", 1)})] * count for count in (1, 110))
    calls = state.exercised(own, [("update", theirs)], Exercise(turns=16))
    assert sum(len(call.before) for call in calls) == 110


def test_a_writers_calls_precede_the_readers_as_in_the_users_file():
    def at(*positions):
        return StartingCalls([WrittenCall()] * len(positions), positions=positions)

    found = state.preceding(at(2, 3, 5), {"put": at(0, 3, 4, 6), "clear": at(1)})
    assert found == [[("put", 0), ("clear", 0)], [], [("put", 2)]]


@pytest.mark.parametrize(
    ("nodes", "outputs"),
    [
        ([("top", "TopKV2", "x")], ["top", "top:1"]),
        (
            [("parts", "Split", "x", {"num_split": 3}), ("y", "Neg", "parts:1")],
            ["parts", "parts:2", "y"],
        ),
        ([("y", "Neg", "x"), ("shape", "Shape", "y")], ["y"]),
        ([("y", "Neg", "x"), ("c", "Const", ""), ("anchors", "Sin", "c")], ["anchors", "y"]),
        ([("y", "Neg", "x"), ("noise", "RandomUniform", "c"), ("c", "Const", "")], ["y"]),
        ([("y", "Cast", "x", {"SrcT": FLOAT, "DstT": BOOL})], ["y"]),
    ],
)
def test_every_result_that_a_graph_ends_in_is_an_output(nodes, outputs):
    meta = graph(*nodes, signatures=())
    entry_points.add_graph_signature(meta, for_training=False)
    assert sorted(meta.signature_def[NAME].outputs) == outputs
