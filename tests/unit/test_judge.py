"""The answer of `check`, for every pair of what the baseline and the target can do."""

from dataclasses import replace

import pytest
from tfmatrix.errors import Problem
from tfmatrix.judge.answer import answer_of, exit_code, passed_over_answers
from tfmatrix.judge.claims import TIMES, Pair
from tfmatrix.judge.model import Evidence, graded, judge_model
from tfmatrix.judge.steps import change_of
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.records import Compared, OutputResult
from tfmatrix.results.answers import BaselineOrigin, Reason, WaiverInfo
from tfmatrix.results.folder import read_matrix, write_matrix
from tfmatrix.results.stored import CellResult, Matrix, Performance, Reach, StepResult
from tfmatrix.usermodels.keeping import folder_for, is_proven
from tfmatrix.usermodels.perf import ratio
from tfmatrix.worker.messages import tap_key

MATCHES, CONSTANT = OutputResult(Compared.MATCHES), OutputResult(Compared.CONSTANT)


def step(outcome, phase=None, notes=None, **outputs):
    fields = {"outcome": Outcome(outcome), "phase": phase, "notes": notes, "outputs": outputs}
    return StepResult(step="jit_compile", verdict=Verdict.PASS, **fields)


def wrong(drift=0.01, stated=None):
    return OutputResult(result=Compared.DIFFERS, drift=drift, tolerance=1e-4, stated=stated)


def uncompared(**outputs):
    return step("blocked", "compare", ("nothing_compared",), **outputs)


STEPS = {
    "ok": step("ok", y=MATCHES),
    "mismatch": replace(step("mismatch", "compare", y=wrong()), across={"y": MATCHES}),
    **{name: step(name, "compile") for name in ("error", "crash", "timeout", "out_of_memory")},
    "flaky": step("flaky", "compile"),
    **{name: step(name) for name in ("unsupported", "blocked", "unavailable", "broken")},
    "uncompared": uncompared(y=CONSTANT),
}
# A step that was asked for. There is a row for each baseline, and a column for each target in the
# same order. X is unsafe.
TABLE = """
    ok             . X X X X X X X X ? ? ?
    mismatch       X ? X X X X X X X ? ? X
    error          . X ? ? ? ? ? ? ? ? ? ?
    crash          . X ? ? ? ? ? ? ? ? ? ?
    timeout        . X ? ? ? ? ? ? ? ? ? ?
    out_of_memory  . X ? ? ? ? ? ? ? ? ? ?
    flaky          . X ? ? ? ? ? ? ? ? ? ?
    unsupported    . X ? ? ? ? ? ? ? ? ? ?
    blocked        . X ? ? ? ? ? ? ? ? ? ?
    unavailable    . ? ? ? ? ? ? ? ? ? ? ?
    broken         . ? ? ? ? ? ? ? ? ? ? ?
    uncompared     . X X X X X X X X ? ? ?
"""
MARKS = {".": "safe", "X": "unsafe", "?": "unknown"}
PAIRS = [
    (before, after, MARKS[mark])
    for before, *marks in map(str.split, TABLE.strip().splitlines())
    for after, mark in zip(STEPS, marks, strict=True)
]


def cell(reader, *steps, signature="serving_default", model="m"):
    return CellResult(
        id=f"{model}[{signature}]@{reader}",
        case=model,
        variant={"signature": signature},
        writer="2.15.1",
        reader=reader,
        device="cpu",
        verdict=Verdict.PASS,
        notes=(),
        inputs="given",
        calls=3,
        reach=Reach(branches=0),
        steps=steps,
    )


def pair(before=STEPS["ok"], after=STEPS["ok"], load=STEPS["ok"], reader="2.22.0", **names):
    load, asked = replace(load, step="load"), frozenset({"jit_compile"} & {after.step})
    return Pair(cell("2.15.1", load, before, **names), cell(reader, load, after, **names), asked)


def answers_for(pairs):
    groups = {}
    for one in pairs:
        groups.setdefault((one.target.case, one.target.reader), []).append(one)
    return [judge_model(Evidence(group, BaselineOrigin.STATED)) for group in groups.values()]


def checked(pairs, passed_over=()):
    return answer_of([*answers_for(pairs), *passed_over_answers(passed_over, ["2.22.0"])], pairs)


def unchecked(**names):
    return pair(*[uncompared(y=OutputResult(Compared.RANDOM))] * 3, **names)


def test_the_table_has_every_outcome():
    assert {found.outcome for found in STEPS.values()} == set(Outcome)
    assert len(PAIRS) == len(STEPS) ** 2


@pytest.mark.parametrize(("before", "after", "answer"), PAIRS)
def test_every_pair_of_outcomes(before, after, answer):
    judged = pair(STEPS[before], STEPS[after])
    found = checked([judged])
    assert [found.answer, found.models[0].answer] == [answer, answer]
    assert ("is safe" in found.sentence) == (answer == "safe")
    assert graded(judged).steps[1].outcome is STEPS[after].outcome
    assert (graded(judged).verdict == "unexpected") == (answer == "unsafe")


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        (step("error", "compile"), step("error", "load"), ["fails"]),
        (step("error", "load"), step("flaky", "compare", y=wrong()), ["differs"]),
        (STEPS["mismatch"], replace(STEPS["mismatch"], across={"y": wrong()}), ["differs"]),
        (STEPS["mismatch"], STEPS["ok"], ["corrected"]),
        (STEPS["mismatch"], step("mismatch", "compare", y=wrong(), z=wrong()), ["differs"]),
        (STEPS["ok"], step("mismatch", "compare", y=wrong(stated=True)), ["recorded_differ"]),
        (*[step("mismatch", "compare", y=wrong(stated=True))] * 2, ["recorded_differ_on_both"]),
        (
            step("mismatch", "compare", y=wrong(stated=True)),
            step("mismatch", "compare", y=wrong(stated=True), z=wrong()),
            ["differs", "recorded_differ_on_both"],
        ),
        (STEPS["ok"], step("broken", notes=("no_package",)), ["no_package"]),
    ],
)
def test_what_else_is_unsafe(before, after, kinds):
    found = checked([pair(before, after)])
    assert found.answer == "unsafe"
    assert [reason.kind for reason in found.models[0].reasons] == kinds
    assert ("baseline differs too" in found.sentence) == ("recorded_differ_on_both" in kinds)


@pytest.mark.parametrize(
    ("pairs", "answer"),
    [
        ([unchecked(), pair(signature="preprocess")], "unknown"),
        ([unchecked(signature="predict")], "unknown"),
        ([pair(), unchecked(signature="train")], "unknown"),
        ([pair(), unchecked(model="other")], "unknown"),
    ],
)
def test_every_signature_must_be_checked(pairs, answer):
    assert checked(pairs).answer == answer


@pytest.mark.parametrize(
    ("before", "after", "answer"),
    [
        ("error", "error", "safe"),
        ("error", "crash", "safe"),
        ("mismatch", "mismatch", "safe"),
        ("mismatch", "ok", "safe"),
        ("error", "mismatch", "unsafe"),
        ("timeout", "crash", "unknown"),
        ("unsupported", "crash", "unknown"),
    ],
)
def test_a_default_loader_is_excused_only_if_it_was_measured_never_to_work(before, after, answer):
    steps = (replace(STEPS[name], step="session") for name in (before, after))
    assert checked([pair(*steps)]).answer == answer


@pytest.mark.parametrize(
    ("limit", "used"), [("timeout", "seconds"), ("out_of_memory", "peak_memory")]
)
@pytest.mark.parametrize(("share", "answer"), [(10, "unsafe"), (50, "unsafe"), (65, "unknown")])
def test_our_limit_accuses_no_release_if_the_baseline_came_near_it(limit, used, share, answer):
    before, after = replace(STEPS["ok"], **{used: share}), replace(STEPS[limit], **{used: 100})
    assert checked([pair(before, after)]).answer == answer


def test_a_runtime_that_only_met_our_limit_has_not_failed():
    changes = [change_of(STEPS[name], STEPS[name], True, True) for name in ("error", "timeout")]
    assert changes == ["runtime_fails", "baseline_unresolved"]


def test_a_step_that_was_barely_wrong_on_the_baseline_may_have_the_same_answers():
    assert checked([pair(step("mismatch", "compare", y=wrong(1.1e-4)))]).answer == "safe"


def test_answers_that_the_baseline_does_not_repeat_are_no_difference():
    unsteady = step("mismatch", "compare", y=wrong())
    assert checked([pair(unsteady, unsteady, unsteady)]).answer == "unknown"


@pytest.mark.parametrize(
    ("before_it", "answer"), [({}, "unknown"), ({tap_key("y"): MATCHES}, "safe")]
)
def test_an_output_that_never_moved_needs_the_tensor_before_it(before_it, answer):
    load = step("ok", y=CONSTANT, z=MATCHES, **before_it)
    assert checked([pair(*[replace(load, step="session")] * 2, load)]).answer == answer


def test_a_file_that_was_passed_over_is_in_the_answer():
    found = checked([pair()], [Problem("a Keras file", where="m.h5")])
    assert [(m.model, m.answer) for m in found.models] == [("m", "safe"), ("m.h5", "unknown")]
    assert found.answer == "unknown"
    assert "m.h5" in found.sentence
    assert "is safe" not in found.sentence


def test_each_release_has_its_own_answer_and_a_safe_one_says_what_it_rests_on():
    found = checked([pair(reader="2.16.2"), pair(after=STEPS["error"])])
    assert [m.answer for m in found.models] == ["safe", "unsafe"]
    for words in (
        "2.22.0 is unsafe",
        "2.16.2 is safe",
        "Python loader",
        "on your inputs",
    ):
        assert words in found.sentence


def test_results_stored_without_an_answer_are_never_called_safe(tmp_path):
    write_matrix(tmp_path, Matrix(cells=(pair().target,)))
    assert read_matrix(tmp_path).check.answer == "unknown"


STEADY = [1.0, 1.01, 0.99, 1.02, 0.98, 1.0, 1.0, 1.03, 0.97]


@pytest.mark.parametrize(
    ("times", "limit", "answer"),
    [
        ([1.5 * time for time in STEADY], 1.2, "unsafe"),
        ([1.5 * time for time in STEADY], 1.48, "safe"),  # the limit lies inside the spread
        ([1.5 * time for time in STEADY], None, "safe"),
        ([0.1, *(1.5 * time for time in STEADY[1:])], 1.2, "unsafe"),  # one lucky process
        ([1, 1, 1, 2, 2, 2, 2, 2, 2], 1.2, "safe"),  # a machine that was busy for a while
        (None, 1.2, "unknown"),
    ],
)
def test_a_slowdown_counts_only_beyond_its_spread(times, limit, answer):
    ratios = dict.fromkeys(("load", "first_call"), ratio(STEADY, STEADY))
    ratios = ratios | {"steady_call": ratio(STEADY, times)} if times else {}
    timed = replace(pair().target, perf=Performance(step="load", ratios=ratios))
    assert checked([replace(pair(), target=timed, max_slowdown=limit)]).answer == answer


def test_the_limit_on_a_slowdown_holds_for_a_conversion_too():
    def timing(step, factor):
        found = ratio(STEADY, [factor * time for time in STEADY])
        return Performance(step=step, ratios=dict.fromkeys(TIMES, found))

    timed = replace(pair().target, perf=timing("load", 1), converted_perf=(timing("openvino", 2),))
    found = checked([replace(pair(), target=timed, max_slowdown=1.5)])
    assert found.answer == "unsafe"
    assert "under openvino" in found.models[0].reasons[0].message


@pytest.mark.parametrize(
    ("outcome", "kind", "cell", "step", "kept"),
    [
        ("ok", "runtime_fails", "own", "openvino", True),
        ("ok", "slower", "own", None, True),
        ("ok", "branch_not_taken", "another", None, True),
        ("ok", "branch_not_taken", "own", None, False),
        ("ok", "own_baseline", None, None, False),
        ("ok", "corrected", "own", "tflite", False),
        ("blocked", "runtime_fails", "own", "openvino", False),
    ],
)
def test_a_converted_file_is_kept_only_if_nothing_leaves_it_in_doubt(
    outcome, kind, cell, step, kept
):
    target = replace(pair().target, id="own")
    converted = replace(target.steps[0], step="tflite", outcome=Outcome(outcome))
    reason = Reason(answer="unknown", kind=kind, message="", cell=cell, step=step)
    assert is_proven(target, converted, [reason]) == kept


def test_kept_files_stay_below_their_folder_and_apart():
    names = ["a/b", "a_b", "..", "../..", "", "a b"]
    cells = [replace(pair().target, case=name, variant={"signature": name}) for name in names]
    folders = {folder_for(cell, "tflite") for cell in cells}
    assert len(folders) == len(names)
    assert all(len(one.parts) == 3 and ".." not in one.parts for one in folders)


@pytest.mark.parametrize(
    ("after", "expired", "other", "code"),
    [
        ("error", False, "ok", 0),
        ("broken", False, "ok", 0),
        ("error", True, "ok", 1),
        ("ok", True, "ok", 1),
        ("error", False, "error", 1),
        ("error", False, "broken", 3),
    ],
)
def test_a_waiver_excuses_its_own_model_until_it_expires(after, expired, other, code):
    pairs = [pair(after=STEPS[after]), pair(after=STEPS[other], model="other")]
    own, rest = answers_for(pairs)
    waiver = WaiverInfo(
        reason="soon", until="2030-01-01", expired=expired, answers=("unsafe", "unknown")
    )
    models = [own.model_copy(update={"waiver": waiver}), rest]
    assert exit_code(models) == code
    assert (answer_of(models, pairs).answer == "safe") == (after == other == "ok")
