"""The searches of `explain`, against stand-ins that know the answer."""

from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.report.subgraphs import drift_plot
from tfmatrix.search.reducing import fewest_ops, simplest_values


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(3, 300), st.data())
def test_the_ops_at_fault_are_found_wherever_they_lie(count, data):
    ops, tried = [f"op{i}" for i in range(count)], []
    faulty = data.draw(st.sets(st.sampled_from(ops), min_size=1, max_size=3))

    def attempt(some):
        tried.append(some)
        return some if faulty <= set(some) else None

    assert set(fewest_ops(ops, attempt)) == faulty
    assert len(tried) <= (18 if len(faulty) == 1 else 200)


def test_ops_that_a_cut_cannot_do_without_do_not_keep_the_search_going():
    assert fewest_ops(["a", "b", "c"], lambda some: ["a", "b", "c"]) == ["a", "b", "c"]


def test_values_get_as_small_and_as_round_as_the_failure_allows():
    best = []

    def attempt(edits):
        shape = [8, 100]
        for edit in (edit for edit in edits if edit.kind == "slice"):
            axis, size, start, stop = edit.numbers
            assert shape[axis] == size
            shape[axis] = stop - start
        kinds = {(edit.kind, *edit.numbers) for edit in edits}
        if shape[1] < 5 or ("round", 0) in kinds or "make_up" in (e.kind for e in edits):
            return None
        best[:] = shape, [edit.kind for edit in edits if edit.kind != "slice"]
        return [shape]

    simplest_values([[8, 100]], True, attempt)
    assert best == [[1, 7], ["make_up_weights", "round"]]


def test_another_style_of_made_up_values_is_tried_where_the_first_passes():
    failing = []

    def attempt(edits):
        if edits[0].numbers != (2,):
            return None
        failing.append(edits)
        return [[1]]

    simplest_values([[1]], False, attempt)
    assert [[edit.kind for edit in edits] for edits in failing] == [["make_up"]]


def error(message, phase="compile", outcome=Outcome.ERROR):
    return StepRecord(outcome, phase, message)


RANKS = "InvalidArgumentError: Output shapes of then and else branches do not match: {} at {}"


@pytest.mark.parametrize(
    ("other", "alike"),
    [
        (error(RANKS.format("f32[1,4]", "{{node cond}}")), True),
        (error("InvalidArgumentError: You must feed a value for placeholder tensor 'x'"), False),
        (error(RANKS.format("f32[1,4]", "cond"), phase="load"), False),
        (error("SIGABRT: " + RANKS.format("f32[1,4]", "cond"), outcome=Outcome.CRASH), False),
        (error(RANKS.format("f32[1,4]", "cond"), outcome=Outcome.BROKEN), False),
        (StepRecord(Outcome.MISMATCH, "compare"), False),
    ],
)
def test_a_subgraph_must_fail_in_the_same_way(other, alike):
    assert (
        error(RANKS.format("f32[3,77,4]", "{{node model/cond_1}}")).failure == other.failure
    ) == alike


def test_a_refusal_of_another_op_is_another_failure():
    refusals = [error(f"could not lower resource op {op}") for op in ("cf.cond_br", "cf.br")]
    assert refusals[0].failure != refusals[1].failure


def test_a_layers_name_stays_text_in_the_plot():
    plot = ElementTree.fromstring(drift_plot([("<script>&", 0.0), ("b", 2e-3)]))
    assert [text.text for text in plot.findall("{*}text")] == ["<script>&", "0", "b", "0.002"]
