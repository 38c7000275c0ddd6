"""The random graphs, their right answers, and how failures are shrunk and merged."""

import ast
from types import SimpleNamespace

import numpy as np
import pytest
from support import CASES, load, release, tfmatrix, write_case
from tfmatrix.config.project import load_project
from tfmatrix.errors import Fault
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.run.planner import Axes, plan_cells
from tfmatrix.search.hunt.confirming import confirm
from tfmatrix.search.hunt.graph import Graph, Model
from tfmatrix.search.hunt.merging import Lead, merge
from tfmatrix.search.hunt.shrinking import shrink
from tfmatrix.search.hunt.support import failing_ops, without
from tfmatrix.search.hunt.trials import Ending, Trial, Trials
from tfmatrix.worker.random_graphs import growing
from tfmatrix.worker.random_graphs.messages import Node


def chain(number, *ops):
    statements = [Node("int32", [], n + 1, op, f"tf.{op}(${n})") for n, op in enumerate(ops)]
    return Graph.whole(number, [Node("int32", [], 0), *statements])


def test_a_graph_depends_on_its_seed_and_number_alone():
    assert growing.grow(1, 2) == growing.grow(1, 2)
    assert growing.grow(1, 2) not in (growing.grow(2, 2), growing.grow(1, 3))


def test_graphs_are_valid_python_with_finite_answers():
    graphs = [Graph.whole(number, growing.grow(0, number)) for number in range(40)]
    model = Model(graphs)
    ast.parse(model.source, feature_version=(3, 7))
    assert all(5 <= len(graph.kept) <= 10 and graph.outputs for graph in graphs)
    assert all(np.isfinite(value).all() for value in model.call["outputs"].values())


@pytest.mark.parametrize(
    ("code", "value", "kept"),
    [
        ("tf.floor($1)", 2.5, True),
        ("tf.floor($1)", 2.0, False),
        ("tf.cast($1, tf.int32)", 3.0, False),
        ("tf.greater($1, 0.5)", 0.5, False),
        ("tf.subtract($1, 999.9)", 1000.0, False),
        ("tf.exp($1)", 50.0, False),
        ("tf.log($1)", -1.0, False),
    ],
)
def test_a_statement_that_rounding_could_change_is_left_out(code, value, kept):
    graph = growing._Graph(growing.Random(0))
    graph._add([np.array([value])] * len(graph._runs))
    with np.errstate(all="ignore"):
        exact, *disturbed = (growing._evaluate(code, "", run) for run in graph._runs)
    assert growing._beyond_doubt(exact, disturbed) == kept


def test_a_value_that_cancels_may_keep_the_rounding_that_its_graph_was_drawn_with():
    nodes = [
        Node("float32", [2], [1.0, 2.0]),
        Node("float32", [2], [0.0, -0.02], "softmax_gradient", "f($0)"),
        Node("int32", [], 1, "argmax", "g($0)"),
    ]
    rules = Model([Graph.whole(1, nodes)]).rules
    assert {name: rule.atol for name, rule in rules.items()} == {"y1": 2e-6}


def test_a_subgraph_is_fed_what_the_dropped_statements_gave():
    model = Model([chain(1, "a", "b", "c", "d").subgraph([2, 3])])
    assert model.call == {"inputs": {"x1": 1}, "outputs": {"y2": 3}}
    assert "y1 = tf.b(x1)\n        y2 = tf.c(y1)\n" in model.source


def test_failures_shrink_together_to_the_ops_that_fail_in_the_same_way():
    rounds = []

    def run(trials, apart):
        rounds.append(len(trials))
        both = {t: {"c", "d"} <= set(t.graph.ops) for t in trials}
        return {t: Ending(Outcome.MISMATCH if both[t] else Outcome.ERROR) for t in trials}

    failures = [Trial(chain(3, *"abcdefg"), "tflite", 0), Trial(chain(1, *"cxyzd"), "tflite", 0)]
    found = shrink(dict.fromkeys(failures, Ending(Outcome.MISMATCH)), run).values()
    assert [(t.graph.ops, t.graph.open_batch) for t in found] == [(("c", "d"), False)] * 2
    assert rounds[0] == 2


def test_one_graph_that_breaks_our_code_is_counted_and_many_end_the_hunt(tmp_path):
    def execute_all(cells):
        def record(cell):
            broken = "tf.garbled(" in cell.variant.params["source"]
            return CellRecord({"load": StepRecord(Outcome.BROKEN if broken else Outcome.OK)})

        return {cell.id: record(cell) for cell in cells}

    project = load_project(tmp_path)
    planner = SimpleNamespace(project=project, plan=lambda *asked: plan_cells(project, *asked))
    executor = SimpleNamespace(new_folder=lambda: tmp_path, execute_all=execute_all)
    axes = Axes([release("2.22.0")], [project.devices["cpu"]], steps=("load",))
    trials = Trials(planner, executor, axes)
    found = trials.run(Trial(chain(n, "garbled" if n == 5 else "a"), "load", 0) for n in range(16))
    assert [t.graph.number for t in found if found[t].outcome is not Outcome.OK] == [5]
    assert len(found) == 16
    with pytest.raises(Fault, match="33 models could not be measured"):
        trials.run(Trial(chain(n, "garbled"), "load", 0) for n in range(64))


def test_a_failure_that_our_own_fault_kept_from_running_alone_is_told_apart(tmp_path):
    endings = {"a": Outcome.CRASH, "b": Outcome.OK, "c": Outcome.BROKEN}

    def execute_all(cells):
        return {
            cell.id: CellRecord({"load": StepRecord(endings[op], message=f"in {op}")})
            for op, cell in zip(endings, cells, strict=True)
        }

    project, scratch = load_project(tmp_path), tmp_path / "scratch"
    scratch.mkdir()
    planner = SimpleNamespace(project=project, plan=lambda *asked: plan_cells(project, *asked))
    executor = SimpleNamespace(new_folder=lambda: scratch, execute_all=execute_all, backend="venv")
    axes = Axes([release("2.22.0")], [project.devices["cpu"]], steps=("load",))
    leads = [Lead(Ending(Outcome.CRASH), [Trial(chain(1, op), "load", 0)], None) for op in endings]
    findings, unmeasured = confirm(leads, 0, tmp_path, axes, planner, executor)
    assert ([finding.ops for finding in findings], unmeasured) == ([("a",)], ["in c"])


def test_duplicates_are_merged_and_a_regression_is_new(tmp_path):
    rest = """
        steps: tflite
        ops: [a, [b, c]]
        expect: {step: tflite, tf: ..2.9, outcome: mismatch, reason: r}
    """
    case, project = load(write_case(tmp_path, "known", rest)), load_project(tmp_path)
    axes = Axes([release("2.9.0"), release("2.10.0")], [project.devices["cpu"]])
    failures = [
        (Trial(chain(1, *ops), step, place), Ending(Outcome(outcome)))
        for ops, step, place, outcome in [
            ("xyz", "tflite", 0, "mismatch"),
            ("yx", "tflite", 1, "mismatch"),
            ("yx", "load", 1, "mismatch"),
            ("ab", "tflite", 0, "mismatch"),
            ("ca", "tflite", 0, "mismatch"),
            ("ab", "tflite", 0, "crash"),
            ("ab", "tflite", 1, "mismatch"),
            ("abq", "tflite", 0, "mismatch"),
        ]
    ]
    leads = merge(failures, plan_cells(project, [case], axes), [case])
    assert [("".join(x.smallest.graph.ops), len(x.trials), x.known_as) for x in leads] == [
        ("yx", 2, None),
        ("yx", 1, None),
        ("ab", 2, "known"),
        ("ab", 1, None),
        ("ab", 2, None),
    ]


@pytest.mark.parametrize(("like", "known"), [(r"int32 tf\.a", "known"), ("float32", None)])
def test_the_same_ops_on_other_operands_are_not_known(tmp_path, like, known):
    rest = f"steps: tflite\nops: a\nlike: {like}\nexpect: {{step: tflite, outcome: mismatch}}"
    case, project = load(write_case(tmp_path, "known", rest)), load_project(tmp_path)
    cells = plan_cells(project, [case], Axes([release("2.9.0")], [project.devices["cpu"]]))
    (lead,) = merge([(Trial(chain(1, "a"), "tflite", 0), Ending(Outcome.MISMATCH))], cells, [case])
    assert lead.known_as == known


def test_statements_that_the_op_rows_know_to_fail_become_inputs():
    case, project = load(CASES / "ops" / "ordinary.yaml"), load_project(CASES.parent)
    axes = Axes([release("2.12.1"), release("2.22.1")], [project.devices["cpu"]])
    old, new = (
        failing_ops([case], cell, "tflite") for cell in plan_cells(project, [case], axes)[:2]
    )
    assert ("ReverseV2", "float32") in old - new
    assert without(chain(1, "abs", "reverse", "negative"), {("ReverseV2", "int32")}).kept == (1, 3)


def test_a_gradient_at_a_kink_is_left_out():
    for value, kept in ((0.5, True), (0.0, False)):
        graph = growing._Graph(growing.Random(0))
        graph._add([np.array([value, 1.0])] * len(graph._runs))
        code = "gradient(lambda v: tf.nn.relu(v), $1)"
        exact, *disturbed = (growing._evaluate(code, "", run) for run in graph._runs)
        assert growing._beyond_doubt(exact, disturbed) == kept
        assert exact[1] == pytest.approx(np.cos(1), 1e-5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["--steps", "c_api"], "cannot run the step 'c_api'"), (["--out", "."], "not empty")],
)
def test_a_hunt_that_cannot_start_says_why(tmp_path, arguments, words):
    (tmp_path / "mine.txt").touch()
    done = tfmatrix(tmp_path, "hunt", *arguments)
    assert (done.code, words in done.err) == (2, True), done
