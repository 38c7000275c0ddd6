"""Which cells share processes, and the keys with which many rows stay short."""

import pytest
from support import CALL, judged, load, release, write_case
from tfmatrix.config.project import load_project
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Sharing
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.run.planner import Axes, plan_cells
from tfmatrix.run.sharing import disagree, with_sharing

from tools.op_rows import can_run, spans, usual_dtypes


def marks(folder, rest, rows=300, device="cpu", unpacked=()):
    case = load(write_case(folder, "a", f"{CALL}sweep: {{n: {list(range(rows))}}}\n{rest}"))
    project = load_project(folder)
    plan = plan_cells(project, [case], Axes([release("2.15.1")], [project.devices[device]]))
    return [cell.sharing for cell in with_sharing(plan, unpacked)]


def test_a_seeded_sample_and_the_last_cell_are_audited(tmp_path):
    found = marks(tmp_path, "stateless: true")
    assert found == marks(tmp_path, "stateless: true")
    assert (found.count(Sharing.AUDITED), found.count(Sharing.SHARED)) == (3, 297)
    assert found[-1] is Sharing.AUDITED


@pytest.mark.parametrize(
    ("rest", "more"),
    [
        ("", {}),
        ("stateless: true", {"rows": 7}),
        ("stateless: true\nrepeats: 2", {}),
        *(("stateless: true", {"device": d}) for d in ("gpu", "cpu-fresh", "cpu-mirrored")),
        ("stateless: true", {"unpacked": [release("2.15.1")]}),
    ],
)
def test_these_cells_never_share(tmp_path, rest, more):
    assert set(marks(tmp_path, rest, **more)) == {Sharing.ALONE}


@pytest.mark.parametrize(
    ("shared", "alone", "expected"),
    [
        ("ok", "ok", False),
        ("ok", "mismatch", True),
        ("ok", "flaky", True),
        ("ok", "broken", False),
        ("error", "ok", True),
        ("mismatch", "mismatch", False),
        ("out_of_memory", "ok", False),
    ],
)
def test_what_counts_as_a_disagreement(shared, alone, expected):
    records = (CellRecord({"load": StepRecord(Outcome(name))}) for name in (shared, alone))
    assert disagree(*records) is expected


def test_an_expectation_holds_in_each_of_its_places_and_nowhere_else(tmp_path):
    rest = """
        steps: load
        sweeps: [{op: [a, b], size: [1, 2]}, {size: 3, op: a}]
        expect:
          - {step: load, outcome: error, reason: r, only: [{op: a, size: [1, 3], tf: 2.9}, {op: b}]}
    """
    failure = StepRecord(Outcome.ERROR)
    path = write_case(tmp_path, "a", rest)
    cells = judged(path, ["2.9.0", "2.10.0"], lambda _, s: s == "load" and failure).matrix.cells
    assert {(*c.variant.values(), c.reader) for c in cells if c.verdict == "unexpected"} == {
        ("a", 1, "2.10.0"),
        ("a", 2, "2.9.0"),
        ("a", 2, "2.10.0"),
        ("a", 3, "2.10.0"),
    }
    assert len(cells) == 10


def test_an_op_row_is_made_for_the_releases_that_have_both_kernels():
    kernels = {"Sin": {"cpu": [{"T": [1, 2]}], "xla": [{"T": [1]}]}}
    needs = [("Sin", {"T": 1}), ("Sin", {"T": 2}), ("Cos", {"T": 1})]
    assert [can_run([one], kernels) for one in needs] == [True, False, False]
    assert spans(["2.4", "2.5", "2.6", "2.7"], [True, True, False, True]) == ("2.4..2.5", "2.7..")


def test_the_ordinary_rows_take_each_ops_first_dtype_and_integer_arithmetic():
    dtypes = {"Abs": "float32 int32 int64", "Pad": "float32 int32", "FFT": "complex64 complex128"}
    rows = [{"op": op, "dtype": one} for op, names in dtypes.items() for one in names.split()]
    kept = [f"{row['op']} {row['dtype']}" for row in usual_dtypes(rows)]
    assert kept == ["Abs float32", "Abs int32", "Pad float32", "FFT complex64"]
