"""The noise rule, quantized and random outputs, and accuracy, on models made of numpy."""

import itertools
import tempfile
from dataclasses import replace

import numpy as np
import pytest
from tfmatrix.worker.compare import noise
from tfmatrix.worker.compare.comparison import Comparison
from tfmatrix.worker.compare.quantized import Errors
from tfmatrix.worker.data import counterparts
from tfmatrix.worker.data.calls import LABELS, Call, Rule, answers_to
from tfmatrix.worker.data.tensors import from_numpy, make
from tfmatrix.worker.job import UnfitCall
from tfmatrix.worker.messages import Comparing, Counterpart, Signature, TensorSpec

RANDOM = np.random.RandomState(0)
ROWS = RANDOM.uniform(-1, 1, (256, 64)).astype("float32")
W = RANDOM.standard_normal((64, 32)).astype("float32")


def caller_of(function, change=None):
    weights = change(W) if change else W
    return lambda call: {"y": from_numpy(function(call.inputs["x"].array, weights))}


def judged(old, new, rows=ROWS, rule=None, args=None, labels=None, batches=8, **call):
    """Compare two functions of rows and weights, and measure the noise that is asked for."""
    rule, args = rule or Rule(), args or Comparing(None)
    calls = [Call({"x": from_numpy(part)}, **call) for part in np.split(rows, batches)]
    for number, (one, answer) in enumerate(
        zip(calls, answers_to(calls, caller_of(old)), strict=True)
    ):
        one.outputs, one.file, one.rows = answer, "rows.csv", len(rows) // batches
        one.first_row = 1 + number * one.rows
        if labels is not None:
            one.labels = {LABELS: make("string", np.split(np.array(labels), batches)[number])}
    answers = list(answers_to(calls, caller_of(new)))
    with tempfile.TemporaryDirectory() as top:
        folders = []
        while (found := Comparison(calls, answers, {"y": rule}, args, noise.read(folders))).wanted:
            assert len(folders) < 2
            folders.append(tempfile.mkdtemp(dir=top))
            noise.measure(folders[-1], calls, found.wanted, lambda c: caller_of(old, c), False)
    return found.outputs["y"]


def product(x, w):
    return 1000 * x @ w


def backwards(x, w):
    """The same sums in another order, and so with other rounding."""
    return sum(1000 * x[:, i, None] * w[i] for i in reversed(range(len(w))))


def test_rounding_passes_where_values_cancel():
    found = judged(product, backwards)
    assert (found.result, found.within_noise > 0) == ("matches", True)


@pytest.mark.parametrize(
    ("new", "result"),
    [(backwards, "matches"), (lambda x, w: product(x, w) * np.float32(1.002), "differs")],
)
def test_a_few_runs_excuse_rounding_and_no_more(new, result, tmp_path):
    calls = [Call({"x": from_numpy(part)}) for part in np.split(ROWS, 8)]
    for one, answer in zip(calls, answers_to(calls, caller_of(product)), strict=True):
        one.outputs = answer
    sides = calls, list(answers_to(calls, caller_of(new))), {"y": Rule()}, Comparing(None)
    wanted = Comparison(*sides).wanted
    assert wanted.brief.runs < wanted.runs
    noise.measure(str(tmp_path), calls, wanted.brief, lambda c: caller_of(product, c), False)
    assert Comparison(*sides, noise.read([str(tmp_path)])).outputs["y"].result == result


@pytest.mark.parametrize(("factor", "rule"), [(1.5, Rule()), (1.002, Rule(quantized=True))])
def test_a_jump_or_a_quantized_output_gets_all_the_runs_at_once(factor, rule):
    call = Call({"x": from_numpy(ROWS)}, {"y": from_numpy(ROWS)})
    answer = {"y": from_numpy(ROWS * np.float32(factor))}
    assert Comparison([call], [answer], {"y": rule}).wanted.brief is None


def test_a_model_without_float_inputs_has_the_noise_of_its_weights():
    ids = RANDOM.randint(0, 9, ROWS.shape)
    found = judged(
        *(lambda x, w, f=f: f(x.astype("float32"), w) for f in (product, backwards)), ids
    )
    assert (found.result, found.within_noise > 0) == ("matches", True)


def test_one_percent_shows_in_a_probability_beside_large_amounts():
    def model(x, w, error=0.0):
        y = np.concatenate([backwards(x, w), 1 / (1 + np.exp(-x @ w / 8))], 1)
        y[3, -1] *= 1 + error
        return y

    found = judged(model, lambda x, w: model(x, w, 0.01), args=Comparing(None, detailed=True))
    assert (found.result, found.differing, found.worst["index"]) == ("differs", 8, [3, 63])
    assert found.least_tolerance == pytest.approx(0.01, rel=0.1)
    assert {one["row"] for one in found.moved_most} == set(range(4, 256, 32))
    assert (found.errors[0], sum(found.errors)) == (256 * 64 - 8, 256 * 64)


@pytest.mark.parametrize(("error", "result"), [(0.0, "matches"), (0.05, "differs")])
def test_a_half_type_is_shaken_by_its_own_step(error, result):
    def half(x, w):
        return (x.astype("float16") @ w.astype("float16")).astype("float32")

    def unrounded(x, w):
        return x @ w * np.float32(1 + error)

    assert judged(half, unrounded, rule=Rule(bits=11)).result == result


@pytest.mark.parametrize("stated", [[], ["y"]])
def test_noise_excuses_no_change_at_an_exact_threshold(stated):
    halves = np.where(ROWS > 0.995, np.float32(2.5), ROWS)
    found = judged(lambda x, _: np.rint(x), lambda x, _: np.floor(x + 0.5), halves, stated=stated)
    assert found.result == "differs"


@pytest.mark.parametrize(("near", "result"), [(0.999, "matches"), (0.96, "noisy")])
def test_a_few_values_may_tip_over_a_threshold_but_many_prove_nothing(near, result):
    rows = np.where(near < ROWS, np.float32(0.1), ROWS)
    assert (
        judged(lambda x, _: x > np.float32(0.1), lambda x, _: x >= np.float32(0.1), rows).result
        == result
    )


def quantized(offset=0.0, gain=1.0):
    """Two layers with steps of 1/16. `offset` stands for a kernel that rounds otherwise."""

    def model(x, w):
        hidden = np.rint(np.rint(gain * x * 127) / 127 @ w * 16 + offset) / 16
        return np.rint(np.maximum(hidden, 0) @ w[:32, :8]).clip(-128, 127).astype("int8")

    return model


@pytest.mark.parametrize(
    ("new", "rows", "result"),
    [
        (quantized(offset=0.05), ROWS, "matches"),
        (quantized(gain=0.9), ROWS, "differs"),
        (quantized(offset=0.05), ROWS[0] + ROWS / 100, "noisy"),
    ],
)
def test_a_quantized_model_is_judged_against_its_own_noise(new, rows, result):
    assert judged(quantized(), new, rows, Rule(quantized=True)).result == result


def test_one_wild_value_shows_among_quantization_noise():
    def wild(x, w):
        y = quantized(offset=0.05)(x, w)
        y[0, 0] ^= 64 * np.array_equal(x, ROWS[:32])
        return y

    assert judged(quantized(), wild, rule=Rule(quantized=True)).result == "differs"


@pytest.mark.parametrize(("step", "result"), [(0.02, "matches"), (1.6, "noisy"), (8, "differs")])
def test_the_steps_of_amounts_may_not_wipe_out_a_probability_beside_them(step, result):
    floats = np.stack([2000 * ROWS[:, 0], (ROWS[:, 1] - ROWS[:, 1].min()) / np.ptp(ROWS[:, 1])], 1)
    errors = Errors()
    errors.add(np.rint(floats / step) * step, floats, np.full(floats.shape, step), True)
    assert errors.verdict(against_floats=True).result == result


@pytest.mark.parametrize(("scale", "result"), [(1.01, "matches"), (1.2, "noisy"), (2, "differs")])
def test_a_branch_that_one_call_takes_is_not_lost_among_larger_answers(scale, result):
    errors, noise = Errors(), np.full((8, 64), 2.0)
    for start in range(0, 64, 8):
        floats = 100 * ROWS[start : start + 8]
        errors.add(floats, floats, noise, True)
    errors.add(scale * (ROWS[:8] + 1), ROWS[:8] + 1, noise, True)
    assert errors.verdict(against_floats=True).result == result


@pytest.mark.parametrize("against_floats", [True, False])
@pytest.mark.parametrize(
    ("rows", "scale", "result"), [(2, 1.5, "matches"), (8, 1.2, "noisy"), (8, 2, "differs")]
)
def test_the_last_rows_of_a_call_are_not_lost_among_larger_answers(
    rows, scale, result, against_floats
):
    errors, small = Errors(), ROWS[:32] + 2
    errors.add(1000 * ROWS[32:64], 1000 * ROWS[32:64], np.full((32, 64), 4.0), True)
    got = np.concatenate([small[:-rows], scale * small[-rows:]])
    errors.add(got, small, np.full((32, 64), 0.004), True)
    assert errors.verdict(against_floats).result == result


@pytest.mark.parametrize(("calls", "result"), [(1, "noisy"), (8, "matches")])
def test_a_few_lost_rows_are_not_excused_by_their_noise(calls, result):
    errors, small = Errors(), ROWS[:32] + 2
    for _ in range(calls):
        errors.add(1000 * ROWS[32:64], 1000 * ROWS[32:64], np.full((32, 64), 4.0), True)
    errors.add(np.concatenate([small[:-2], 0 * small[-2:]]), small, np.full((32, 64), 2.0), True)
    assert errors.verdict(against_floats=True).result == result


def test_a_wide_column_does_not_widen_the_noise_of_the_others():
    widths = np.float32([300] + [1] * 63)

    def normalized(**how):
        return lambda x, w: quantized(**how)(x / widths, w)

    answers = (normalized(offset=0.05), lambda x, w: normalized()(x, w) // 2 * 2 + 2)
    found = [
        judged(normalized(), new, ROWS * widths, Rule(quantized=True)).result for new in answers
    ]
    assert found == ["matches", "differs"]


@pytest.mark.parametrize(("step", "result"), [(0.02, "matches"), (12.0, "differs")])
def test_coarse_steps_excuse_no_great_distance_to_the_float_model(step, result):
    def rounded(x, w):
        return np.rint(x @ w / step) * np.float32(step)

    assert (
        judged(lambda x, w: x @ w, rounded, args=Comparing(None, quantized=True)).result == result
    )


def dropout(rate, seed, shift=0.0, added=0.0):
    random = np.random.RandomState(seed)

    def model(x, w):
        kept = x * (random.uniform(size=x.shape) >= rate) / (1 - rate)
        return (kept @ w[:, :4] + shift + added * random.standard_normal(4)).astype("float32")

    return model


def by_distribution(old, new, **more):
    rule = Rule(random=True, sampled=True, fed=True, dtype="float32")
    return judged(old, new, ROWS[:16], rule, batches=2, drawn=["y"], **more)


@pytest.mark.parametrize(("gain", "result"), [(1.02, "noisy"), (2, "differs")])
def test_quantization_that_moves_a_random_output_a_little_leaves_it_unproven(gain, result):
    old, new = dropout(0, 1, added=1e-3), dropout(0, 2, added=1e-3)
    found = by_distribution(
        old, lambda x, w: gain * new(x, w), args=Comparing(None, quantized=True)
    )
    assert found.result == result


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (dropout(0.5, 1), dropout(0, 2), "spread"),
        (dropout(0.5, 1), dropout(0.4, 2), "spread"),
        (dropout(0.5, 1), dropout(0.5, 2, shift=2), "mean"),
        (dropout(0, 1, added=1e-6), dropout(0, 2, shift=0.01, added=1e-6), "mean"),
    ],
)
def test_a_random_output_differs_by_its_mean_or_its_spread(old, new, said):
    found = by_distribution(old, new)
    assert (found.result, said in found.message) == ("differs", True)


def test_values_that_come_to_share_their_draws_differ():
    def noisy(shape, random):
        return lambda x, _: x[:, :4] + random.standard_normal(shape).astype("float32") / 4

    for shared in ((8, 1), (1, 4)):
        found = by_distribution(
            *(noisy(one, np.random.RandomState(one[0])) for one in ((8, 4), shared))
        )
        assert found.result == "differs"


def test_the_same_distribution_raises_no_alarm():
    pairs = [
        (dropout(rate, seed), dropout(rate, seed + 99))
        for rate, seed in itertools.product((0.02, 0.5), range(8))
    ]
    pairs.append((dropout(0, 1, added=1e-6), dropout(0, 2, shift=3e-6, added=1e-6)))
    assert {by_distribution(*pair).result for pair in pairs} == {"matches"}


def test_randomness_that_drowns_the_inputs_proves_nothing():
    assert by_distribution(*(dropout(0, seed, added=1e3) for seed in (1, 2))).result == "random"


CLASSES = (ROWS @ W)[:, :3].argmax(1)


def scores(x, w):
    return (x @ w)[:, :3]


def worse(x, w):
    return np.where(x[:, :1] > 0.8, np.roll(scores(x, w), 1, 1), 2 * scores(x, w))


@pytest.mark.parametrize("names", [b"0 1 2", b"ant bee cat", b"1 2 3"])
@pytest.mark.parametrize(
    ("limit", "result"), [(None, "differs"), (0.2, "matches"), (0.02, "differs")]
)
def test_accuracy_can_be_the_criterion(names, limit, result):
    labels, args = [names.split()[i] for i in CLASSES], Comparing(None, max_accuracy_drop=limit)
    found, changed = judged(scores, worse, args=args, labels=labels), (ROWS[:, 0] > 0.8).sum()
    counts = found.accuracy.baseline, found.accuracy.target, found.accuracy.changed
    assert (found.result, counts) == (result, (256, 256 - changed, changed))


def test_labels_that_the_baseline_only_guesses_excuse_nothing():
    labels, args = [b"%d" % i for i in CLASSES[::-1]], Comparing(None, max_accuracy_drop=0.5)
    found = judged(scores, worse, args=args, labels=labels)
    assert (found.result, found.accuracy.by_chance) == ("differs", True)


def test_a_class_may_have_no_rows():
    rows = ROWS[CLASSES != 1][:128]
    labels = [b"ant" if one == 0 else b"cat" for one in scores(rows, W).argmax(1)]
    assert judged(scores, scores, rows, labels=labels).accuracy.baseline == 128


def test_an_amount_that_goes_with_the_labels_is_still_judged_by_its_values():
    churn, amount = from_numpy(ROWS[:, :1]), ROWS[:, :1] + ROWS[:, 1:2] / 2
    labels = {LABELS: make("string", [b"%d" % (x > 0) for x in ROWS[:, 0]])}
    call = Call({}, {"churn": churn, "amount": from_numpy(amount)}, labels=labels)
    answer, rules = (
        {"churn": churn, "amount": from_numpy(100 * amount)},
        {"churn": Rule(), "amount": Rule()},
    )
    found = Comparison([call], [answer], rules, Comparing(None, max_accuracy_drop=0.01)).outputs
    assert (found["amount"].result, found["churn"].accuracy.limit) == ("differs", 0.01)


@pytest.mark.parametrize(("by_dict", "result"), [(2, "matches"), (-1, "differs")])
def test_accuracy_excuses_no_other_way_of_calling_that_answers_otherwise(by_dict, result):
    right, labels = {"y": from_numpy(scores(ROWS, W))}, make("string", [b"%d" % i for i in CLASSES])
    calls = [Call({}, right, form="list", labels={LABELS: labels}), Call({}, right, form="dict")]
    answers = [{"y": from_numpy(factor * scores(ROWS, W))} for factor in (2, by_dict)]
    found = Comparison(calls, answers, {"y": Rule()}, Comparing(None, max_accuracy_drop=0.01))
    assert found.outputs["y"].result == result


@pytest.mark.parametrize("squash", [lambda z: z, lambda z: 1 / (1 + np.exp(-z))])
def test_a_lone_score_is_a_yes_or_a_no(squash):
    def model(x, _):
        return squash(x[:, :1])

    assert (
        judged(model, model, labels=[b"%d" % (x > 0) for x in ROWS[:, 0]]).accuracy.baseline == 256
    )


def test_another_model_is_called_with_its_own_names_types_and_batch_size():
    floats, small = (
        TensorSpec("float32", [None, 2]),
        TensorSpec("int8", [2, 2], scale=0.5, zero_point=1),
    )
    other = Counterpart(
        Signature({"x": floats}, {"y": floats}),
        "main",
        Signature({"in:0": small}, {"out": small}),
        {"in:0": "x"},
    )
    seen = []

    def echo(call):
        seen.append(call.inputs["in:0"].array.tolist())
        return {"out": call.inputs["in:0"]}

    rules, rows = (
        {"y": Rule(dtype="float32", shape=[None, 2])},
        make("float32", [[1, 2], [3, 4], [5, 6]]),
    )
    answer = counterparts.adapted(echo, {"": other}, rules)(Call({"x": rows}))
    assert seen == [[[3, 5], [7, 9]], [[11, 13], [11, 13]]]
    assert (answer["y"].dtype, answer["y"].array.tolist()) == ("float32", rows.array.tolist())

    twins = counterparts.adapted(
        lambda call: dict.fromkeys("ab", call.inputs["in:0"]),
        {"": other},
        rules | {"z": replace(rules["y"])},
    )
    with pytest.raises(UnfitCall, match="nothing shows which"):
        twins(Call({"x": rows}))


@pytest.mark.parametrize(("converted", "result"), [(False, "matches"), (True, "noisy")])
def test_a_converted_model_that_breaks_every_tie_otherwise_proves_nothing(converted, result):
    ids = np.stack([np.arange(40) % 3, np.arange(40) % 3 + 3], 1)
    scores = from_numpy(np.repeat(np.arange(1, 41, dtype="float32")[:, None], 2, 1))
    call = Call({"x": scores}, {"ids": from_numpy(ids), "scores": scores})
    answer = {"ids": from_numpy(ids[:, ::-1]), "scores": scores}
    rules = {"ids": Rule(ranked_by="scores"), "scores": Rule()}
    found = Comparison([call], [answer], rules, Comparing(None, converted=converted))
    assert (found.outputs["ids"].result, found.outputs["ids"].traded) == (result, 80)
