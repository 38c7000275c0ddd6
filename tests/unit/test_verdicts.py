import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import identities, judged, write_case
from tfmatrix.jobs.combine import repeated
from tfmatrix.judge.expectations import exit_code
from tfmatrix.model.outcomes import FAILURES, Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.run.collect import collect

EXPECT = """\
steps: [save, load]
expect: [{step: load, tf: 2.7, outcome: %s, phase: call, message: [this, bad  shape], reason: r}]
"""
OK = StepRecord(Outcome.OK)
FAILS = StepRecord(Outcome.ERROR, "call", "ValueError: bad shape")


def load_gives(record):
    return lambda cell, step: record if step == "load" else None


@pytest.mark.parametrize(
    ("expected", "reader", "record", "verdict", "code"),
    [
        ("error", "2.7.0", FAILS, "known", 0),
        ("error", "2.8.0", FAILS, "unexpected", 1),
        ("crash", "2.7.0", FAILS, "unexpected", 1),
        ("error", "2.7.0", StepRecord(Outcome.ERROR, "call", "other"), "unexpected", 1),
        ("error", "2.7.0", StepRecord(Outcome.ERROR, "load", "bad shape"), "unexpected", 1),
        ("error", "2.7.0", StepRecord(Outcome.FLAKY, "call", "bad shape"), "unexpected", 1),
        ("error", "2.7.0", OK, "fixed", 1),
        ("error", "2.7.0", StepRecord(Outcome.BROKEN, "call", "bad shape"), "unresolved", 3),
        ("error", "2.7.0", StepRecord(Outcome.BLOCKED), "pass", 0),
        ("flaky", "2.7.0", OK, "pass", 0),
        ("flaky", "2.7.0", FAILS, "known", 0),
    ],
)
def test_verdict_and_exit_code(tmp_path, expected, reader, record, verdict, code):
    path = write_case(tmp_path, "a", EXPECT % expected)
    cells = judged(path, [reader], load_gives(record)).matrix.cells
    assert (cells[0].verdict, exit_code(cells)) == (verdict, code)


def test_a_surprise_wins_over_a_fault_and_nothing_measured_is_a_fault(tmp_path):
    path = write_case(tmp_path, "a")
    records = {"2.7.0": FAILS, "2.8.0": StepRecord(Outcome.BROKEN)}
    assert exit_code(judged(path, records, lambda c, s: records[str(c.reader)]).matrix.cells) == 1
    skipped = judged(path, ["2.7.0"], lambda c, s: StepRecord(Outcome.UNAVAILABLE))
    assert exit_code(skipped.matrix.cells) == 3
    assert exit_code(collect([], {}, None, "venv", identities()).matrix.cells) == 3


@pytest.mark.parametrize(
    ("writer", "reader", "record", "verdict", "notes"),
    [
        ("2.10.0", "2.16.1", FAILS, "unexpected", ("breach",)),
        ("2.10.1", "2.10.0", FAILS, "unexpected", ("breach",)),
        ("1.15.5", "2.10.0", FAILS, "unexpected", ()),
        (
            "2.10.0",
            "2.16.1",
            StepRecord(Outcome.ERROR, "call", inherited=True),
            "unexpected",
            ("inherited",),
        ),
        ("2.12.0", "2.9.3", StepRecord(Outcome.ERROR, "load", unreadable=True), "unpromised", ()),
        ("2.12.0", "2.9.3", StepRecord(Outcome.MISMATCH, "compare"), "unexpected", ()),
    ],
)
def test_failures_are_graded_against_the_promise(tmp_path, writer, reader, record, verdict, notes):
    path = write_case(tmp_path, "a")
    (cell,) = judged(path, [reader], load_gives(record), writers=[writer]).matrix.cells
    assert (cell.verdict, cell.notes) == (verdict, notes)


def test_repeats_that_disagree_are_flaky_and_keep_the_failure():
    merged = repeated([OK, FAILS, OK, StepRecord(Outcome.BLOCKED)])
    assert (merged.outcome, merged.counts) == ("flaky", {"error": 1, "ok": 2})
    assert merged.message == FAILS.message


def test_a_failure_that_could_not_be_confirmed_is_no_result():
    assert repeated([FAILS, StepRecord(Outcome.BROKEN)]).outcome == "broken"


@given(
    st.sampled_from(FAILURES),
    st.sampled_from(["2.6.0", "2.7.0", "2.8.0"]),
    st.builds(
        StepRecord,
        st.sampled_from(Outcome),
        st.sampled_from([None, "load", "call"]),
        st.sampled_from(["", "bad shape"]),
        unreadable=st.booleans(),
        inherited=st.booleans(),
    ),
)
def test_no_expectation_hides_a_fault_or_changes_what_was_measured(
    folder, expected, writer, record
):
    path = write_case(folder, "a", EXPECT % expected)
    (cell,) = judged(path, ["2.7.0"], load_gives(record), [writer]).matrix.cells
    step, outcome = cell.step("load"), record.outcome
    assert step.outcome is outcome
    assert (step.verdict == "unresolved") == (outcome == "broken")
    assert (step.verdict in ("pass", "fixed")) == (outcome == "ok")
    assert (step.verdict in ("known", "unexpected", "unpromised")) == outcome.failed
    assert step.verdict != "unpromised" or (writer == "2.8.0" and outcome != "mismatch")
    assert step.verdict != "known" or (record.phase, record.message) == ("call", "bad shape")


@given(st.lists(st.sampled_from(["ok", "error", "crash", "broken"]), min_size=1), st.randoms())
def test_the_order_of_repeats_does_not_matter(outcomes, chance):
    records = [StepRecord(Outcome(outcome)) for outcome in outcomes]
    agreed = outcomes[0] if len(set(outcomes)) == 1 else "flaky"
    chance.shuffle(records)
    assert repeated(records).outcome == ("broken" if "broken" in outcomes else agreed)


def test_a_cell_that_compared_nothing_does_not_pass_by_its_save(tmp_path):
    record = StepRecord(Outcome.BLOCKED, "compare", notes=("nothing_compared",))
    path = write_case(tmp_path, "a", "steps: load\n")
    (cell,) = judged(path, ["2.7.0"], load_gives(record)).matrix.cells
    assert (cell.verdict, cell.notes) == ("skipped", ("nothing_compared",))
    assert repeated([FAILS, record]).outcome == "flaky"
