"""The search is pure, so here it runs against histories that are made up."""

import math
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import load, release, write_case
from tfmatrix.errors import Exit
from tfmatrix.model.plan import REPEATS
from tfmatrix.model.project import Device
from tfmatrix.report.backports import print_bisection, print_ledger
from tfmatrix.report.text import open_console
from tfmatrix.results.ledger import Observation, read_ledger, update_ledger
from tfmatrix.search.releases import backports, bisect
from tfmatrix.search.releases.lines import by_branch
from tfmatrix.search.releases.probing import Search

OUTCOMES = {".": "ok", "e": "error", "c": "crash", "?": "broken", "m": "mismatch", "b": "blocked"}
OUTCOMES["r"] = "error"  # which its case says is intended
CLAIM = "fix: {step: load, branches: {2.1: pull/1}}\n"


@pytest.fixture(scope="module")
def plain(folder):
    return load(write_case(folder, "plain"))


def explore(case, module, *branches, seed=0, **others):
    """Each branch is a string, a character a patch. `f` fails half the time.

    `branches` are those of the step `load`, and each keyword gives those of another step.
    """
    truth = {
        step: {
            release(f"2.{minor}.{patch}"): letter
            for minor, letters in enumerate(history, 1)
            for patch, letter in enumerate(letters)
        }
        for step, history in {"load": branches, **others}.items()
    }
    chance, lines = random.Random(seed), by_branch(list(truth["load"]))

    def observe(step, one, repeats):
        letter = truth[step][one]
        letters = [chance.choice(".e") if letter == "f" else letter for _ in range(repeats)]
        counts = Counter(OUTCOMES[letter] for letter in letters)
        outcome = "flaky" if len(counts) > 1 else next(iter(counts))
        step = None if outcome == "ok" else step
        return Observation(
            release=str(one), outcome=outcome, counts=counts, step=step, intended=letter == "r"
        )

    subject = Search(case, case.variants[0], Device("cpu"), tuple(truth), lines)
    while probes := module.next_probes(subject):
        for one, repeats in probes.items():
            subject.seen[one] = {step: observe(step, one, repeats) for step in truth}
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


def test_a_check_of_the_inputs_that_follows_a_fix_is_no_regression(plain):
    found = backports.entries(explore(plain, backports, "cc.rr", "rr"))
    assert [(one.status, one.first_fixed, one.broken_again) for one in found] == [
        ("refused_on_purpose", "2.1.2", None),
        ("refused_on_purpose", None, None),
    ]
    assert found[0].lost_upgrades == ()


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


def test_a_step_that_always_fails_hides_no_boundary_of_another(plain, capsys):
    subject = explore(plain, bisect, "eeeee", resave=["..mmm"])
    (found,) = bisect.boundaries(subject)
    assert (found.step, found.after, found.source, found.to) == (
        "resave",
        "2.1.2",
        "ok",
        "mismatch",
    )
    seen = {step: list(subject.seen_of(step).values()) for step in subject.steps}
    print_bisection(open_console(), "plain", [found], seen, 5)
    said = capsys.readouterr().out
    assert "resave: ok -> mismatch" in said
    assert [line.strip() for line in said.splitlines() if "No change" in line] == [
        "No change in load: error from 2.1.0 to 2.1.4."
    ]


@given(st.integers(1, 29), st.integers(1, 29))
def test_bisect_reports_the_boundary_of_each_step(plain, fixed, broke):
    load, resave = ("e" * fixed).ljust(30, "."), ("." * broke).ljust(30, "e")
    found = bisect.boundaries(explore(plain, bisect, load, resave=[resave]))
    assert [(b.step, b.after) for b in found] == [
        ("load", f"2.1.{fixed}"),
        ("resave", f"2.1.{broke}"),
    ]


@pytest.mark.parametrize("module", [bisect, backports])
def test_a_step_that_is_blocked_on_many_releases_does_not_build_them_all(plain, module):
    subject = explore(plain, module, "e" * 50 + "." * 14, resave=["b" * 50 + "." * 14])
    assert len(subject.seen) <= 2 + 6


@pytest.mark.parametrize(("resave", "code"), [("???", Exit.FAULT), ("?..", 0), ("bbb", 0)])
def test_bisect_has_a_fault_if_one_step_is_always_broken(plain, resave, code):
    subject = explore(plain, bisect, "ee.", resave=[resave])
    assert [b.after for b in bisect.boundaries(subject)] == ["2.1.2"]
    assert bisect.exit_code([subject]) == code


def test_backports_gives_each_step_its_own_status_and_claim(tmp_path, capsys):
    case = load(write_case(tmp_path, "a", CLAIM))
    found = backports.entries(explore(case, backports, "ee..", resave=["eeee"]))
    assert [(e.steps, e.status, e.first_fixed, e.claim) for e in found] == [
        (("load",), "landed", "2.1.2", "pull/1"),
        (("resave",), "never_fixed", None, None),
    ]
    assert backports.exit_code(found) == Exit.OK
    print_ledger(open_console(), found)
    assert {"a: load", "a: resave"} <= set(map(str.strip, capsys.readouterr().out.splitlines()))


def test_an_earlier_entry_for_several_steps_stays_until_each_has_its_own(plain, tmp_path):
    path = tmp_path / "backports.json"
    first, second = backports.entries(explore(plain, backports, "e.", resave=["ee"]))
    earlier = second.model_copy(update={"steps": ("load", "resave")})
    update_ledger(path, [earlier])
    update_ledger(path, [first])
    assert read_ledger(path).entries == (first, earlier)
    update_ledger(path, [second])
    assert read_ledger(path).entries == (first, second)
