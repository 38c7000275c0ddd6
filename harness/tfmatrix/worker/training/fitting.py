"""The jobs that train a model: as the reference, as a candidate, and under rounding noise."""

from __future__ import annotations

import contextlib
import hashlib
import os
import traceback
from typing import Any, Callable, Iterator, Mapping, Sequence

import numpy as np
import tensorflow as tf

from ..data.calls import Call, read_calls, read_rules, write_calls
from ..data.tensors import Tensor
from ..formats.keras_config import keras_3_name
from ..job import Broken, Job, Refused, Unsupported
from ..messages import Training
from ..runtimes import keras_load
from ..runtimes.keras_load import Opened
from ..tensorflow import building, calling, layers, signatures
from ..tensorflow.custom_objects import KERAS_PACKAGES
from . import batches, randomness, records
from .records import KEPT_AFTER, Trained, Weight, update_key

_NOISE_RUNS = 2
#: A step with random layers is repeated until its loss changes, up to so many times.
_REPEATS = 6
#: An optimizer that accumulates gradients gets each batch until it updates, up to so many times.
_MOST_ACCUMULATED = 256
#: The weights are shaken by up to so many units in their last place.
_SHAKEN_ULPS = 4
#: How a target's key starts if the targets go to `fit` as a dict, and if they go as a list.
_BY_NAME, _BY_PLACE = "name:", "place:"


def reference(job: Job[Training]) -> None:
    """Find batches that the model trains on, and store them with what they do to it."""
    load = _loader(job)
    opened = load()
    failures: list[str] = []
    for candidate in _candidates(job, opened):
        opened = load() if failures else opened
        try:
            trained = _train(job, opened, candidate)
        except Exception as error:
            if _has_the_usual_step(opened.model) and _evaluates(opened, candidate[0]):
                raise
            traceback.print_exc()
            failures.append(f"{type(error).__name__}: {error}")
            continue
        write_calls(os.path.join(job.output, "batches"), candidate)
        records.write(job.product("trained"), trained)
        return
    raise Broken(f"the model refused the batches that tfmatrix made up: {failures[0]}")


def run(job: Job[Training]) -> None:
    opened, given, names = _loader(job)(), read_calls(job.inputs["batches"]), job.args.inputs
    if names:
        given = [
            _renamed(batch, names, getattr(opened.model, "output_names", ())) for batch in given
        ]
    records.write(job.product("trained"), _train(job, opened, given))


def _renamed(batch: Call, inputs: Mapping[str, str], outputs: Sequence[str]) -> Call:
    """A migrated model has its original's names, unless Keras 3 does not allow one."""

    def key_of(key: str) -> str:
        return keras_3_name(key) if keras_3_name(key[len(_BY_NAME) :]) in outputs else key

    targets = {key_of(key): target for key, target in batch.outputs.items()}
    return Call({key: batch.inputs[old] for key, old in inputs.items()}, targets)


def shaken(job: Job[Training]) -> None:
    """Train from weights that differ by no more than rounding would make them."""
    load, folder = _loader(job), job.product("noise")
    bits = min([24, *(rule.bits for rule in read_rules(job.inputs["calls"]).values())])
    for seed in range(_NOISE_RUNS):
        opened, random = load(), np.random.RandomState(seed)
        for weight in building.weights_of(opened.model):
            value = weight.numpy()
            error = random.uniform(-1, 1, value.shape) * _SHAKEN_ULPS * 2.0**-bits
            weight.assign((value * (1 + error)).astype(value.dtype))
        trained = _train(job, opened, read_calls(job.inputs["batches"]), with_draws=False)
        records.write(os.path.join(folder, str(seed)), trained)


def _loader(job: Job[Training]) -> Callable[[], Opened]:
    calling.set_up(job)
    open_ = keras_load.opener(job)

    def load() -> Opened:
        job.phase("load")
        opened = open_(True)
        model, own = opened.model, opened.made.optimizer if opened.made else None
        if not hasattr(model, "fit"):
            raise Unsupported("it is not a Keras model, so it has no `fit`")
        if getattr(model, "optimizer", None) is None:
            if own is not None or job.args.insists:
                model.compile(own or "sgd", "mean_squared_error")
            elif "batches" not in job.inputs:  # where the reference had one, `fit` will raise
                raise Unsupported("it was saved without an optimizer")
        return opened

    return load


def _candidates(job: Job[Training], opened: Opened) -> Iterator[list[Call]]:
    """The batches to try, with the likeliest targets first."""
    model, calls = opened.model, read_calls(job.inputs["calls"])
    if not calls:
        raise Broken("there are no inputs to make batches of")
    if opened.ends:
        specs = opened.ends.inputs
    else:
        meta = signatures.meta_graph(job.inputs["model"], job.args.tags, functions=False)
        specs = dict(signatures.pick(signatures.specs(meta), job.args.signature).inputs)
    fixed_rows = any(spec.shape and spec.shape[0] for spec in specs.values())
    inputs = batches.inputs_from(calls, fixed_rows, _padding(model))
    job.phase("train")
    returned = opened(opened.given(calling.feed(Call(inputs[0]))))
    if not getattr(model, "loss", None):  # it computes its own
        yield [Call(batch) for batch in inputs]
    outputs = _outputs_with_a_loss(model, returned)
    for kinds in batches.kinds_of_target([loss for loss, _ in outputs.values()]):
        yield [
            Call(
                batch,
                {
                    key: batches.target(kind, [_rows(batch), *shape[1:]], step)
                    for (key, (_, shape)), kind in zip(outputs.items(), kinds)
                },
            )
            for step, batch in enumerate(inputs)
        ]


def _outputs_with_a_loss(model: Any, returned: Any) -> dict[str, tuple[str, list[int]]]:
    """By the key of its target, the name of each output's loss, and the output's shape."""
    tensors, loss = tf.nest.flatten(returned), getattr(model, "loss", None)
    names = sorted(returned) if isinstance(returned, dict) else getattr(model, "output_names", None)
    by_name = isinstance(returned, dict) or (isinstance(loss, dict) and len(tensors) > 1)
    found = {}
    for place, tensor in enumerate(tensors):
        name, own = (names[place] if names and len(names) == len(tensors) else ""), loss
        if isinstance(loss, dict):
            own = loss.get(name) if len(tensors) > 1 else next(iter(loss.values()), None)
        elif isinstance(loss, (list, tuple)) and loss:
            own = loss[place % len(loss)]
        if own is not None or not (by_name and loss):
            key = _BY_NAME + name if by_name else f"{_BY_PLACE}{place:04}"
            words = own if isinstance(own, str) else getattr(own, "__name__", type(own).__name__)
            found[key] = words, list(tensor.shape)
    return found


def _padding(model: Any) -> float | None:
    for layer in randomness.layers_in(model):
        if getattr(layer, "mask_zero", False) is True or type(layer).__name__ == "Masking":
            return float(getattr(layer, "mask_value", 0))
    return None


def _rows(inputs: Any) -> int:
    first = inputs[min(inputs)]
    return len(first.array) if isinstance(first, Tensor) and first.array.ndim else 1


def _fed(opened: Opened, batch: Call) -> tuple[Any, Any]:
    x, keys = opened.given(calling.feed(batch)), sorted(batch.outputs)
    targets = [calling.to_tensorflow(batch.outputs[key]) for key in keys]
    if keys and keys[0].startswith(_BY_NAME):
        return x, {key[len(_BY_NAME) :]: one for key, one in zip(keys, targets)}
    return x, targets[0] if len(targets) == 1 else targets or None


def _has_the_usual_step(model: Any) -> bool:
    """Only then does a batch that can be evaluated have the form that `fit` needs."""
    step = getattr(type(model), "train_step", type(model).fit)
    return bool(getattr(model, "loss", None)) and step.__module__.split(".")[0] in KERAS_PACKAGES


def _evaluates(opened: Opened, batch: Call) -> bool:
    try:
        opened.model.evaluate(*_fed(opened, batch), batch_size=_rows(batch.inputs), verbose=0)
    except Exception:
        return False
    return True


def _train(
    job: Job[Training], opened: Opened, given: Sequence[Call], with_draws: bool = True
) -> Trained:
    model = opened.model
    optimizer = getattr(model, "optimizer", None)
    optimizer = getattr(optimizer, "inner_optimizer", optimizer)
    epochs = min(_accumulated(optimizer), _MOST_ACCUMULATED)

    def fit(batch: Call) -> list[float]:
        rows = _rows(batch.inputs)
        x, y = _fed(opened, batch)
        try:
            found = model.fit(x, y, batch_size=rows, epochs=epochs, shuffle=False, verbose=0)
        except (AttributeError, TypeError) as error:
            if "batches" not in job.inputs:
                raise
            # The reference ran the same code on the same batch, so it uses what this release lacks.
            traceback.print_exc()
            raise Refused(f"{type(error).__name__}: {error}", type(error).__name__) from None
        return [float(np.mean(loss)) for loss in found.history.get("loss", ())][:1]

    job.phase("train")
    _reset_states(model)
    weights = building.weights_of(model)
    before = [np.array(weight.numpy()) for weight in weights]
    state = {**_state_of(optimizer), **randomness.rates_of(model)}
    losses, updates = [], {}
    with randomness.turned_off(model) as is_random:
        for step, batch in enumerate(given, 1):
            losses += fit(batch)
            for index, weight in enumerate(weights if step in KEPT_AFTER else ()):
                wide = "float64" if before[index].itemsize > 4 else "float32"
                now = np.asarray(weight.numpy()).astype(wide)
                updates[update_key(index, step)] = (now - before[index].astype(wide)).reshape(-1)
    if is_random and with_draws:
        state.update(_draws(model, weights, lambda: fit(given[0])))
    owners = {id(one): name for name, layer in layers.leaves_of(model) for one in layer.weights}
    described = [_described(w, value, owners.get(id(w), "")) for w, value in zip(weights, before)]
    return Trained(losses, state, described, updates)


def _draws(model: Any, weights: Sequence[Any], fit: Callable[[], list[float]]) -> dict[str, float]:
    """Repeat a step from the same weights with the random layers on, to see that they do draw."""
    start, model.train_function = [weight.numpy().copy() for weight in weights], None

    def again() -> list[float]:
        for weight, value in zip(weights, start):
            weight.assign(value)
        return fit()

    with randomness.watched(model) as active:
        first = fit()
    varies = any(not np.allclose(again(), first, 1e-5, 0, True) for _ in range(_REPEATS))
    return {records.ACTIVE: len(active), records.VARIES: float(varies)}


def _reset_states(model: Any) -> None:
    """The reference has been called once before it trains, to learn its outputs' shapes."""
    for layer in randomness.layers_in(model):
        if getattr(layer, "stateful", False) is True and hasattr(layer, "cell"):
            layer.reset_states()


def _described(weight: Any, value: Any, layer: str) -> Weight:
    key = f"{value.size} {hashlib.sha256(value.tobytes()).hexdigest()[:16]}"
    largest = np.nan_to_num(np.abs(value.astype("float64"))).max(initial=0)
    bits = {8: 53, 4: 24}.get(value.itemsize, 8)
    return Weight(building.name_of(weight), key, float(largest) * 2.0 ** (1 - bits), layer)


def _state_of(optimizer: Any) -> dict[str, float]:
    """What cannot be read is left out. If it matters, `fit` fails or the updates differ."""
    state = {records.ACCUMULATED: float(_accumulated(optimizer))}
    readers = {records.STEP: _step, records.RATE: _rate, records.SLOTS: _slots}
    for key, read in readers.items():
        with contextlib.suppress(Exception):
            state[key] = float(np.asarray(read(optimizer)))
    return state


def _accumulated(optimizer: Any) -> int:
    return int(getattr(optimizer, "gradient_accumulation_steps", None) or 1)


def _step(optimizer: Any) -> Any:
    return optimizer.iterations.numpy()


def _rate(optimizer: Any) -> Any:
    """The rate of the next step. Keras 2 works a schedule's out only when it takes that step."""
    if hasattr(optimizer, "_decayed_lr"):
        return optimizer._decayed_lr(tf.float32)
    rate = optimizer._learning_rate
    return rate(_step(optimizer)) if callable(rate) else optimizer.learning_rate


def _slots(optimizer: Any) -> Any:
    """Each generation lists the slots in another order, so their sum stands for them."""
    if type(optimizer).__name__ == "SGD" and not optimizer.get_config()["momentum"]:
        return 0  # Keras 2 fills slots that it never reads
    slots = optimizer.variables if isinstance(optimizer.variables, list) else optimizer.variables()
    return sum(np.abs(one.numpy().astype("float64")).sum() for one in slots if len(one.shape))
