"""The search is pure, so here it runs against histories that are made up."""

import math
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import load, release, write_case
from tfmatrix.commands.search import backports, bisect
from tfmatrix.commands.search.lines import REPEATS, by_branch
from tfmatrix.commands.search.probing import Search
from tfmatrix.model.project import Device
from tfmatrix.results.ledger import Observation, read_ledger, update_ledger

OUTCOMES = {".": "ok", "e": "error", "c": "crash", "?": "broken"}
CLAIM = "fix: {step: load, branches: {2.1: pull/1}}\n"


@pytest.fixture(scope="module")
def plain(folder):
    return load(write_case(folder, "plain"))


def explore(case, module, *branches, seed=0):
    """Each branch is a string, a character a patch. `f` fails half the time."""
    truth = {
        release(f"2.{minor}.{patch}"): letter
        for minor, letters in enumerate(branches, 1)
        for patch, letter in enumerate(letters)
    }
    chance, lines = random.Random(seed), by_branch(list(truth))
    subject = Search(case, case.variants[0], Device("cpu"), ("load",), lines)
    while probes := module.next_probes(subject):
        for one, repeats in probes.items():
            letters = [
                chance.choice(".e") if truth[one] == "f" else truth[one] for _ in range(repeats)
            ]
            counts = Counter(OUTCOMES[letter] for letter in letters)
            outcome = "flaky" if len(counts) > 1 else next(iter(counts))
            step = None if outcome == "ok" else "load"
            subject.seen[one] = Observation(
                release=str(one), outcome=outcome, counts=counts, step=step
            )
            if repeats == REPEATS:
                subject.confirmed.add(one)
    return subject


@given(st.integers(1, 60), st.integers(1, 60), st.integers(0, 60))
def test_bisect_finds_each_boundary_in_logarithmic_builds(plain, good, errors, crashes):
    subject = explore(plain, bisect, "." * good + "e" * errors + "c" * crashes)
    found = bisect.boundaries(subject)
    firsts = [good, good + errors][: 2 if crashes else 1]
    assert [(b.before, b.after) for b in found] == [(f"2.1.{n - 1}", f"2.1.{n}") for n in firsts]
    assert len(subject.seen) <= 2 + len(found) * math.ceil(math.log2(good + errors + crashes))
    assert {release(name) for b in found for name in (b.before, b.after)} <= subject.confirmed


def test_bisect_steps_over_broken_builds_and_says_so(plain):
    (found,) = bisect.boundaries(explore(plain, bisect, "?..??ee?"))
    assert (found.before, found.after, found.stepped_over) == ("2.1.2", "2.1.5", ("2.1.3", "2.1.4"))


def test_bisect_knows_that_branches_are_not_one_line(plain):
    found = bisect.boundaries(explore(plain, bisect, "ee.", "e.", "cc"))
    assert [(b.after, b.kind) for b in found] == [
        ("2.1.2", "on_branch"),
        ("2.2.0", "late_change"),
        ("2.2.1", "on_branch"),
        ("2.3.0", "between_branches"),
    ]


@pytest.mark.parametrize(
    ("rest", "branch", "status", "first_bad", "first_fixed", "contradicted"),
    [
        ("", "eee..", "landed", "2.1.0", "2.1.3", False),
        (CLAIM, ".ee..", "landed", "2.1.1", "2.1.3", False),
        (CLAIM, "eeeee", "claimed_but_failing", "2.1.0", None, True),
        ("", "..ece", "never_fixed", "2.1.2", None, False),
        ("", ".....", "never_affected", None, None, False),
        ("", "fffff", "flaky", "2.1.0", None, False),
        ("", "e.eee", "regressed", "2.1.0", "2.1.1", False),
        (CLAIM, "e..ee", "regressed", "2.1.0", "2.1.1", True),
        (CLAIM, "???", "not_measured", None, None, False),
    ],
)
def test_a_branch_gets_its_status(
    tmp_path, rest, branch, status, first_bad, first_fixed, contradicted
):
    (entry,) = backports.entries(explore(load(write_case(tmp_path, "a", rest)), backports, branch))
    found = (entry.status, entry.first_bad, entry.first_fixed, entry.contradicted)
    assert found == (status, first_bad, first_fixed, contradicted)


def test_a_bug_that_returns_after_a_sound_branch_is_a_regression(plain):
    entries = backports.entries(explore(plain, backports, "e.", "ee", "..", "ee"))
    assert [e.status for e in entries] == ["landed", "never_fixed", "never_affected", "regressed"]


def test_a_patch_that_breaks_several_branches_is_not_called_a_lost_fix(plain):
    entries = backports.entries(explore(plain, backports, "..e", ".ee", "ee"))
    assert [(e.status, e.first_bad) for e in entries] == [
        ("never_fixed", "2.1.2"),
        ("never_fixed", "2.2.1"),
        ("never_fixed", "2.3.0"),
    ]


def test_upgrades_that_lose_a_fix_name_the_first_safe_release(plain):
    first, *_ = backports.entries(explore(plain, backports, "ee.", "eee..", "ee", ".."))
    assert [(u.source, u.to, u.first_safe) for u in first.lost_upgrades] == [
        ("2.1.2", "2.2.0", "2.2.3"),
        ("2.1.2", "2.3.0", None),
    ]


def test_a_coin_flip_is_caught_99_times_in_100(plain):
    assert 2 * 0.5**REPEATS < 0.01
    runs = [explore(plain, backports, "fffff", seed=seed) for seed in range(1000)]
    assert sum(backports.entries(run)[0].status == "flaky" for run in runs) >= 990


def test_the_ledger_replaces_only_the_branches_that_were_measured(plain, tmp_path):
    path = tmp_path / "backports.json"
    update_ledger(path, backports.entries(explore(plain, backports, "ee", "e.")))
    update_ledger(path, backports.entries(explore(plain, backports, "ee.")))
    assert [e.sides for e in read_ledger(path).entries] == [("2.1.1", "2.1.2"), ("2.2.0", "2.2.1")]
