"""How outputs are compared: magnitudes, near-ties, and references that prove nothing."""

import tempfile
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tfmatrix.worker.compare.comparison import Comparison
from tfmatrix.worker.data.calls import Call, Rule, write_answers, write_calls
from tfmatrix.worker.data.tensors import make
from tfmatrix.worker.job import Job, Mismatch, NothingCompared, UnfitCall
from tfmatrix.worker.jobs import compare as comparing
from tfmatrix.worker.messages import Comparing
from tfmatrix.worker.protocol import Start


def f32(data):
    return make("float32", data)


def ints(data):
    return make("int32", data)


def judged(got, reference, rules=None, **call):
    rules = {key: Rule() for key in reference} | (rules or {})
    return Comparison([Call({}, reference, **call)], [got], rules).outputs


def step(calls, answers, rules):
    """Run the job that compares, on calls and answers that have been stored."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = {role: f"{folder}/{role}" for role in ("calls", "answers")}
        write_calls(inputs["calls"], calls, rules)
        write_answers(inputs["answers"], answers)
        job = Job(Start("", Comparing(None), inputs=inputs), lambda _: None)
        comparing.run(job)
    return job.result


@given(
    st.integers(0, 2**32 - 1),
    st.lists(st.sampled_from([1e4, 1e8, -1e12, 1e30]), min_size=1, unique=True),
    st.sampled_from([2, 7, 300, 70_000]),
    st.floats(0, 1, exclude_max=True),
)
def test_one_wrong_element_is_caught_among_any_magnitudes(seed, large, size, where):
    chance = np.random.RandomState(seed)
    sizes = chance.choice([1e-6, 1e-3, 1.0, *large], size)
    reference = (sizes * chance.uniform(0.5, 5, size)).astype("float32")
    healthy = reference * (1 + chance.uniform(-1e-6, 1e-6, size)).astype("float32")
    assert judged({"y": f32(healthy)}, {"y": f32(reference)})["y"].result == "matches"

    at = int(where * size)
    healthy[at] += max(0.01 * abs(reference[at]), 1e-5)
    found = judged({"y": f32(healthy)}, {"y": f32(reference)})["y"]
    assert (found.result, found.differing, found.worst["index"]) == ("differs", 1, [at])


@given(st.lists(st.tuples(st.floats(1e-3, 1e6), st.floats(-0.5, 0.5)), min_size=1, max_size=9))
def test_the_tolerance_that_is_named_passes_and_one_a_fifth_smaller_does_not(pairs):
    reference, got = f32([x for x, _ in pairs]), f32([x * (1 + error) for x, error in pairs])

    def under(**rule):
        return judged({"y": got}, {"y": reference}, {"y": Rule(**rule)})["y"]

    found = under(tolerance=1e-7)
    if found.result == "differs":
        assert under(tolerance=found.least_tolerance).result == "matches"
        assert under(tolerance=found.least_tolerance * 0.8).result == "differs"
        assert under(tolerance=1e-7, atol=found.least_atol).result == "matches"


def test_each_output_is_judged_apart_and_counted():
    reference = {"logits": f32([[1, 2, -1e9], [4, 3, -1e9]]), "total": f32([7])}
    found = judged({**reference, "logits": f32([[2, 1, -1e9], [4, 3, -1e9]])}, reference)
    assert found["total"].result == "matches"
    counts = [
        getattr(found["logits"], key) for key in ("differing", "values", "rows_agreeing", "rows")
    ]
    assert counts == [2, 6, 1, 2]
    assert "2 of 6 values differ; the largest agrees in 1 of 2 rows" in found["logits"].message


@pytest.mark.parametrize(
    ("got", "reference", "rule", "result"),
    [
        (f32([1.01]), f32([1]), Rule(atol=0.02), "matches"),
        (f32([1.03]), f32([1]), Rule(atol=0.02), "differs"),
        (ints([4]), ints([5]), Rule(atol=1), "matches"),
        (f32([9]), f32([1]), Rule(ignore=True), "ignored"),
        (f32([9]), f32([1]), Rule(random=True), "random"),
        (f32([9, 9]), f32([1]), Rule(random=True), "differs"),
        (ints([9]), f32([1]), Rule(random=True), "differs"),
        (f32([9, 9]), f32([1]), Rule(random=True, random_shape=True), "random"),
        (f32([9]), f32([1]), Rule(seeded=True), "differs"),
        (make("float16", [1.005]), make("float16", [1]), Rule(), "matches"),
        (make("float16", [1.05]), make("float16", [1]), Rule(), "differs"),
        (f32([1, 5e-7]), f32([1, 0]), Rule(), "matches"),
        (f32([1, 5e-7]), f32([1, 0]), Rule(tolerance=0), "differs"),
        (f32([1e-3, 5e-7]), f32([1e-3, 0]), Rule(), "differs"),
        (f32([np.nan]), f32([np.nan]), Rule(), "all_nan"),
        (f32([1]), f32([np.nan]), Rule(), "differs"),
        (f32([]), f32([]), Rule(), "empty"),
    ],
)
def test_an_outputs_rule(got, reference, rule, result):
    assert judged({"y": got}, {"y": reference}, {"y": rule})["y"].result == result


def test_what_a_case_states_is_taken_at_its_word_but_a_recording_is_not():
    nan = {"y": f32([np.nan])}
    assert judged(nan, nan, stated=["y"])["y"].result == "matches"
    assert judged(nan, nan, stated=["y"], recorded=True)["y"].result == "all_nan"


@pytest.mark.parametrize(
    ("got", "result"),
    [
        ([7, 9, 8, 5], "matches"),
        ([8, 7, 9, 5], "differs"),  # 7 is well ahead
        ([7, 8, 8, 5], "differs"),
        ([7, 8, 1, 5], "differs"),
    ],
)
def test_only_near_ties_may_trade_places(got, result):
    scores = f32([[3, 2.00001, 2, 1]])
    reference = {"ids": ints([[7, 8, 9, 5]]), "scores": scores}
    answer = {"ids": ints([got]), "scores": scores}
    assert judged(answer, reference, {"ids": Rule(ranked_by="scores")})["ids"].result == result
    assert judged(answer, reference)["ids"].result == "differs"


def test_the_last_place_does_not_tie_with_itself():
    scores = f32([[0.9, 0.1]])
    reference, answer = ({"ids": ints([ids]), "scores": scores} for ids in ([3, 7], [3, -99]))
    found = judged(answer, reference, {"ids": Rule(ranked_by="scores")})["ids"]
    assert (found.result, found.traded) == ("unmeasured_tie", None)


@pytest.mark.parametrize(("got", "result"), [(4, "matches"), (6, "differs")])
def test_an_argmax_may_go_to_a_measured_runner_up_only(got, result):
    table = {
        "candidates": {"y": ints([[3, 4, 6]])},
        "candidate_scores": {"y": make("float64", [[1.00001, 1, 0.5]])},
    }
    found = judged({"y": ints([got])}, {"y": ints([3])}, {"y": Rule(bits=24)}, **table)
    assert found["y"].result == result


def test_a_step_passes_only_if_some_output_was_shown_to_be_right():
    calls = [Call({"x": f32([n])}, {"y": f32([1]), "z": f32([n])}) for n in (1, 2)]
    answers = [call.outputs for call in calls]
    data = step(calls, answers, {"y": Rule(), "z": Rule()})
    assert [output.result for output in data.outputs.values()] == ["constant", "matches"]
    with pytest.raises(NothingCompared):
        step(calls, answers, {"y": Rule(), "z": Rule(random=True)})
    with pytest.raises(NothingCompared):
        step([Call({"x": f32([1])})], answers[:1], {"y": Rule(), "z": Rule()})


def test_an_extra_or_a_missing_output_is_a_mismatch():
    calls, rules = [Call({}, {"y": f32([1])})], {"y": Rule()}
    for answer in ({"y": f32([1]), "z": f32([1])}, {}):
        with pytest.raises(Mismatch):
            step(calls, [answer], rules)


def test_a_stated_shape_that_contradicts_the_signature_is_the_cases_fault():
    with pytest.raises(UnfitCall):
        judged({"y": f32([1, 2])}, {"y": f32([[1, 2]])}, {"y": Rule(shape=[2])}, stated=["y"])


def test_comparing_takes_less_memory_than_the_output():
    reference = np.random.RandomState(0).standard_normal(4_000_000).astype("float32")
    got, wanted = f32(reference + 1), f32(reference)
    tracemalloc.start()
    found = judged({"y": got}, {"y": wanted})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["y"].differing == reference.size
    assert peak < reference.nbytes / 2
