"""How traps are chosen, which of them count, and how the answers of `check` are scored."""

import math
from collections import Counter
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.traps.inside.choosing import Part, Parts, choose, combinations
from tools.traps.scoring import (
    MISSING,
    Checked,
    Specimen,
    drift,
    objection,
    passed,
    read_answers,
    report,
)


def part(name, traits="", step="", never=""):
    return Part(name, print, frozenset(traits.split()), step, frozenset(never.split()))


def names(chosen):
    return [" ".join(one.name for one in combination) for combination in chosen]


def specimen(faulty, name="a", step=""):
    return Specimen(name, 0, "resize", "threshold", "h5", step, faulty)


def answers(traps, twins):
    return [Checked(specimen(True), a) for a in traps] + [
        Checked(specimen(False), a) for a in twins
    ]


GRID = combinations(*([part(f"{axis}{i}") for i in range(4)] for axis in "dpf"))
ONE, OTHER = {"y": [1.0, 2.0]}, {"y": [1.0, 3.0]}


def test_a_function_is_registered_once_for_each_step():
    parts = Parts()

    @parts.add("ops xla")
    @parts.add("ops", step="jit_compile")
    def resize():
        pass

    assert {one.name: one.traits for one in parts} == {
        "resize": {"ops", "xla"},
        "resize+jit_compile": {"ops"},
    }


def test_a_format_gets_only_what_it_can_hold():
    differences = [part("resize", "ops"), part("swap", "ops", "tflite", never="state")]
    places = [part("plain", "ops"), part("counter", "ops state"), part("gate", "layers")]
    formats = [part("saved", "ops state tflite"), part("frozen", "ops"), part("h5", "layers")]
    assert names(combinations(differences, places, formats)) == [
        "resize plain saved",
        "resize plain frozen",
        "resize counter saved",
        "swap plain saved",
    ]


def test_the_seed_decides_the_choice():
    first, again, other = (names(islice(choose(GRID, seed), 20)) for seed in (1, 1, 2))
    assert first == again != other


@given(st.integers(0, 10**9))
def test_a_small_sample_has_every_difference_place_and_format(seed):
    sample = list(islice(choose(GRID, seed), 4))
    assert [len(set(axis)) for axis in zip(*sample, strict=True)] == [4, 4, 4]


def test_nothing_is_repeated_before_everything_is_chosen():
    counts = Counter(names(islice(choose(GRID, 0), 2 * len(GRID))))
    assert counts == dict.fromkeys(names(GRID), 2)


def test_drift_is_measured_for_each_output_alone():
    assert drift({"big": [1e6], "small": [1.0]}, {"big": [1e6], "small": [0.5]}) == 0.5
    assert drift({"y": [0.0], "empty": []}, {"y": [0.0], "empty": []}) == 0
    assert drift(ONE, {"y": [1.0]}) == drift(ONE, {"z": ONE["y"]}) == math.inf


@pytest.mark.parametrize(
    ("new", "as_trap", "as_twin"),
    [
        ({"plain": ONE}, False, True),
        ({"plain": OTHER}, True, False),
        ({"plain": {"y": [1.0, 2.001]}}, False, False),
        ({"plain": {"y": [1.0, math.nan]}}, False, False),
        ({"error": "ValueError"}, True, False),
    ],
)
def test_only_a_clear_truth_counts(new, as_trap, as_twin):
    counts = [objection(specimen(faulty), {"plain": ONE}, new) is None for faulty in (True, False)]
    assert counts == [as_trap, as_twin]


def test_a_step_that_is_wrong_alike_on_both_is_neither_trap_nor_twin():
    right, wrong = {"plain": ONE, "step": ONE}, {"plain": ONE, "step": OTHER}
    trap, twin = specimen(True, step="tflite"), specimen(False, step="tflite")
    assert objection(trap, right, wrong) is None
    assert objection(trap, wrong, wrong) is not None
    assert objection(twin, wrong, wrong) is not None


def test_answers_are_found_by_the_folder_of_the_model():
    reasons = [{"answer": "unknown", "message": "no branch"}, {"answer": "safe", "message": "ok"}]
    models = [
        {"model": "a/model.h5", "answer": "safe", "reasons": []},
        {"model": "tree/ab", "answer": "safe", "reasons": []},
        {"model": "tree/ab/data", "answer": "unknown", "reasons": reasons},
    ]
    found = read_answers([specimen(True, name) for name in ("a", "ab", "b")], {"models": models})
    assert [(one.answer, one.reason) for one in found] == [
        ("safe", ""),
        ("unknown", "no branch"),
        (MISSING, ""),
    ]


@pytest.mark.parametrize(
    ("traps", "twins", "expected"),
    [
        (["unsafe", "unknown"], ["safe"] * 9 + ["unknown"], True),
        (["unsafe"], ["safe"] * 8 + ["unsafe"], False),
        (["unsafe"] * 199 + ["safe"], ["safe"], False),
        ([MISSING], ["safe"], False),
        (["unsafe"], [MISSING], False),
        ([], [], False),
    ],
)
def test_one_safe_trap_or_too_few_safe_twins_fail_the_run(traps, twins, expected):
    assert passed(answers(traps, twins)) is expected


def test_the_report_counts_all_and_names_only_the_wrong_answers():
    checked = [
        Checked(specimen(True, "missed"), "safe"),
        Checked(specimen(True, "caught"), "unsafe", "differs"),
        Checked(specimen(False, "doubted"), "unknown", "no branch"),
    ]
    lines = list(report(checked))
    assert lines[1].split() == "threshold 2 1 1 . . 1 . . 1 .".split()
    assert lines[-4:-2] == ["safe: missed", "unknown: doubted: no branch"]
    assert "1 of 2" in lines[-2] and "0 of 1" in lines[-1]
