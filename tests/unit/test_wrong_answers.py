"""One definition of a wrong answer gives the counts, the stories and the drafts."""

import pytest
from support import judged, write_case
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.report.story import sentences
from tfmatrix.report.table import _folded
from tfmatrix.report.wrong_answers import causes, counts

RELEASES = ["2.19.1", "2.20.0", "2.21.0"]
REST = """
    sweep: {n: [1, 2, 3, 4, 5]}
    steps: [load, jit_compile]
    expect:
      - {step: [load, jit_compile], variant: {n: 1}, outcome: mismatch, cause: a, kind: extreme}
      - {step: [load, jit_compile], variant: {n: 2}, outcome: mismatch, cause: a, kind: ordinary}
      - {step: [load, jit_compile], variant: {n: 3}, outcome: mismatch, cause: b, kind: extreme}
      - {step: [load, jit_compile], variant: {n: 4}, outcome: mismatch, cause: c, kind: intended}
"""


def failing_on(releases, outcome):
    def outcome_of(cell, step):
        return StepRecord(outcome) if step != "save" and str(cell.reader) in releases else None

    return outcome_of


def test_a_cause_counts_once_and_a_surprise_counts_as_a_wrong_answer(tmp_path):
    path = write_case(tmp_path, "a", REST)
    matrix = judged(path, RELEASES, failing_on(RELEASES[1:], Outcome.MISMATCH)).matrix
    found = causes(matrix)
    assert [(one.name, one.kind, len(one.seen)) for one in found] == [
        ("a", "ordinary", 8),
        ("", "ordinary", 4),
        ("b", "extreme", 4),
        ("c", "intended", 4),
    ]
    assert counts(found) == {"ordinary": 2, "extreme": 1, "intended": 1}
    assert found[0].shown[0].id == "a[n=2]@2.21.0:cpu"
    assert found[0].first_bad(matrix.cells) == "TensorFlow 2.20.0, after 2.19.1, which is right"


def test_a_first_bad_release_is_not_claimed_without_a_right_one_before_it(tmp_path):
    path = write_case(tmp_path, "a", REST)
    matrix = judged(path, RELEASES, failing_on(RELEASES[:1], Outcome.MISMATCH)).matrix
    assert "2.19.1 or earlier" in causes(matrix)[0].first_bad(matrix.cells)


def test_a_cause_has_its_own_links_and_not_those_of_a_case_about_something_else(tmp_path):
    rest = REST.replace("cause: b,", "cause: b, links: [https://b.test],")
    path = write_case(tmp_path, "a", f"{rest}    links: [https://case.test]\n")
    matrix = judged(path, RELEASES, failing_on(RELEASES, Outcome.MISMATCH)).matrix
    assert {one.name: one.links for one in causes(matrix)} == {
        "a": (),
        "b": ("https://b.test",),
        "c": (),
        "": ("https://case.test",),
    }


def test_a_check_of_the_inputs_is_told_as_that_and_once_for_all_its_steps(tmp_path):
    rest = "steps: [load, resave]\nexpect: {step: [load, resave], outcome: error, kind: intended}"
    run = judged(write_case(tmp_path, "a", rest), RELEASES, failing_on(["2.20.0"], Outcome.ERROR))
    assert sentences(run.matrix.cells) == [
        "Each of load and resave refuses it on purpose on 2.20.0; passes on 2.21.0."
    ]


@pytest.mark.parametrize(
    ("label", "lines"),
    [
        ("ops/finite[op=Erf,dtype=float32]", ["ops/finite", "[op=Erf,", "dtype=float32]"]),
        ("a/" + "b" * 20, ["a/", "b" * 16, "bbbb"]),
        ("  from 2.15.1", ["  from 2.15.1"]),
    ],
)
def test_a_name_is_folded_between_its_words(label, lines):
    assert _folded(label, 16) == lines
