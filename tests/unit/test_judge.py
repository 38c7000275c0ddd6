"""The answer of `check`, for every pair of what the baseline and the target can do."""

from dataclasses import replace

import pytest
from tfmatrix.commands.check.perf import ratio
from tfmatrix.errors import Problem
from tfmatrix.judge.answer import (
    answer_of,
    answers_for,
    exit_code,
    passed_over_answers,
    stored_answer,
)
from tfmatrix.judge.steps import Pair, Unchecked, graded
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.records import Compared, OutputResult
from tfmatrix.results.stored import CellResult, Matrix, Performance, StepResult, WaiverInfo


def step(outcome, phase=None, notes=None, **outputs):
    fields = {"outcome": Outcome(outcome), "phase": phase, "notes": notes, "outputs": outputs}
    return StepResult(step="jit_compile", verdict=Verdict.PASS, **fields)


def wrong(drift=0.01, stated=None):
    return OutputResult(result=Compared.DIFFERS, drift=drift, stated=stated)


STEPS = {
    "ok": step("ok"),
    "mismatch": step("mismatch", "compare", y=wrong()),
    **{name: step(name, "compile") for name in ("error", "crash", "timeout", "out_of_memory")},
    "flaky": step("flaky", "compile"),
    **{name: step(name) for name in ("unsupported", "blocked", "unavailable", "broken")},
    "uncompared": step("blocked", "compare", ("nothing_compared",)),
}
# A row for each baseline, and a column for each target in the same order. X is unsafe.
TABLE = """
    ok             . X X X X X X X X ? ? ?
    mismatch       . . X X X X X X X ? ? .
    error          . X . . . . . . . . ? .
    crash          . X . . . . . . . . ? .
    timeout        . X . . . . . . . . ? .
    out_of_memory  . X . . . . . . . . ? .
    flaky          . X ? ? ? ? ? . . . ? .
    unsupported    . X . . . . . . . . ? .
    blocked        . X . . . . . . . . ? .
    unavailable    . ? ? ? ? ? ? . . . ? .
    broken         . ? ? ? ? ? ? ? ? ? ? .
    uncompared     . X X X X X X X X ? ? .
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
        steps=steps,
    )


def pair(before=STEPS["ok"], after=STEPS["ok"], unchecked=None, reader="2.22.0", **names):
    load = replace(STEPS["uncompared" if unchecked else "ok"], step="load")
    return Pair(
        cell("2.15.1", load, before, **names), cell(reader, load, after, **names), unchecked
    )


def checked(pairs, passed_over=()):
    models = [*answers_for(pairs).values(), *passed_over_answers(passed_over, ["2.22.0"])]
    return answer_of(models, pairs)


def unchecked(**names):
    nothing = STEPS["uncompared"]
    return pair(nothing, nothing, (Unchecked.RANDOM, "y is random"), **names)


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
        (STEPS["mismatch"], step("mismatch", "compare", y=wrong(500)), ["differs"]),
        (STEPS["mismatch"], step("mismatch", "compare", y=wrong(None)), ["differs"]),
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
        ([pair(), unchecked(signature="train")], "safe"),
        ([pair(), unchecked(model="other")], "unknown"),
    ],
)
def test_the_main_or_only_signature_must_be_checked(pairs, answer):
    assert checked(pairs).answer == answer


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
        "3 calls with your inputs",
    ):
        assert words in found.sentence


def test_results_stored_without_an_answer_are_never_called_safe():
    assert stored_answer(Matrix(cells=(pair().target,))).answer == "unknown"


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
    own, rest = answers_for(pairs).values()
    waiver = WaiverInfo(reason="soon", until="2030-01-01", expired=expired)
    models = [own.model_copy(update={"waiver": waiver}), rest]
    assert exit_code(models) == code
    assert (answer_of(models, pairs).answer == "safe") == (after == other == "ok")
