"""How two runs of training are compared, and which batches they get."""

import numpy as np
import pytest
from tfmatrix.worker.data.calls import Call
from tfmatrix.worker.data.tensors import Tensor
from tfmatrix.worker.training import batches, records
from tfmatrix.worker.training.comparing import compare
from tfmatrix.worker.training.records import KEPT_AFTER, RATE, SLOTS, STEP, Trained, Weight

KERNEL, BIAS, OTHER = (
    np.random.RandomState(n).normal(0, 0.01, size) for n, size in enumerate([200, 8, 8])
)
STATE = {STEP: 80, RATE: 1e-3, SLOTS: 4.0}


def run(kernel=KERNEL, bias=BIAS, other=OTHER, losses=(3, 2, 1), state=None, swapped=False):
    """The two biases start from equal values."""
    parts = [("kernel", "a", kernel), ("bias", "zeros", bias), ("other", "zeros", other)]
    parts = parts[::-1] if swapped else parts
    updates = {records.update_key(i, s): s * p[2] for i, p in enumerate(parts) for s in KEPT_AFTER}
    weights = [Weight(name, key, 1e-7) for name, key, _ in parts]
    return Trained(losses, STATE | (state or {}), weights, updates)


def results(candidate, *shaken, reference=None):
    found = compare(reference or run(), candidate, shaken, None)
    return {key: one.result.value for key, one in found.items() if one.result != "matches"}


def test_rounding_and_the_order_of_the_weights_do_not_count(tmp_path):
    records.write(tmp_path, run(KERNEL * (1 + 5e-5), swapped=True))
    assert results(records.read(tmp_path)) == {}


@pytest.mark.parametrize(
    ("candidate", "wrong"),
    [
        (run(bias=BIAS * 1.04), "updates"),
        (run(bias=BIAS * 0), "updates"),
        (run(bias=OTHER), "updates"),
        (run(kernel=KERNEL * np.nan), "updates"),
        (run(losses=(3, 2, 1.06)), "loss"),
        (run(losses=()), "loss"),
        (run(state={STEP: 0}), "optimizer"),
        (run(state={RATE: 1e-2}), "optimizer"),
        (run(state={SLOTS: 3.0}), "optimizer"),
    ],
)
def test_each_real_change_differs(candidate, wrong):
    assert results(candidate, run(KERNEL * (1 + 1e-6))) == {wrong: "differs"}


def test_a_frozen_weight_that_starts_to_move_differs():
    assert results(run(), reference=run(bias=BIAS * 0)) == {"updates": "differs"}


def test_slots_that_are_filled_late_count_only_through_the_updates():
    assert results(run(state={SLOTS: 0})) == {}
    assert results(run(KERNEL * 2, state={SLOTS: 0})) == {
        "optimizer": "differs",
        "updates": "differs",
    }


def test_an_update_that_is_only_noise_is_set_aside_and_hides_no_other():
    shaken = run(bias=BIAS[::-1])
    assert results(run(bias=-BIAS), shaken) == {}
    assert results(run(KERNEL * 1.04, -BIAS), shaken) == {"updates": "differs"}


def test_random_training_and_training_that_moves_nothing_prove_nothing():
    assert results(run(KERNEL * 1.04), run(KERNEL * 1.01)) == {"updates": "noisy"}
    assert results(run(losses=(3.1, 2, 1)), run(losses=(2.9, 2, 1))) == {"loss": "noisy"}
    still = run(KERNEL * 1e-5, BIAS * 0, OTHER * 0)
    assert results(still, reference=still) == {"updates": "constant"}
    lost = run(KERNEL * np.nan)
    assert results(lost, reference=lost) == {"updates": "all_nan"}


def calls(*arrays):
    return [Call({"x": Tensor(array.dtype.name, array)}) for array in arrays]


def test_batches_keep_each_value_in_its_column_and_leave_extremes_out():
    rows = np.float32([[0.1, 5], [0.2, 6]])
    made = batches.inputs_from(calls(rows, rows * 1e4, np.float32([[1, 2, 3]])), False, None)
    assert [batch["x"].array.shape for batch in made] == [(8, 2)] * 3
    every = np.concatenate([batch["x"].array for batch in made])
    assert {tuple(row) for row in every} == {(a, b) for a in rows[:, 0] for b in rows[:, 1]}


def test_an_id_comes_twice_in_each_batch():
    for batch in batches.inputs_from(calls(np.arange(64, dtype="int32")), False, None):
        assert len(set(batch["x"].array)) == 7


def test_a_model_with_a_mask_gets_padded_rows_of_its_own_batch_size():
    (first, *_) = batches.inputs_from(calls(np.ones((2, 6), "int32")), True, 0.0)
    assert first["x"].array.tolist() == [[1, 1, 1, 1, 0, 0], [1] * 6]


def test_targets_fit_the_loss():
    named = ["SparseCategoricalCrossentropy", "kl_divergence", "binary_crossentropy", "mse"]
    kinds = next(batches.kinds_of_target(named))
    classes, one_hot, bits, fractions = (batches.target(kind, [8, 3], 0).array for kind in kinds)
    assert (classes.shape, set(classes) <= {0, 1, 2}) == ((8,), True)
    assert (one_hot.sum(1).tolist(), set(bits.flat)) == ([1] * 8, {0, 1})
    assert 0 < fractions.min() < fractions.max() < 1
