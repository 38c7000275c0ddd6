"""Load a model with shaken weights, again and again, to measure the noise of its answers."""

from __future__ import annotations

import os
import shutil
import tempfile
from typing import Any, Callable, Sequence

import numpy as np

from ..compare import noise
from ..data.calls import Call, Caller, read_rules
from ..formats import FROZEN_GRAPH, SAVED_MODEL, TFLITE, path_to_read, tflite_file
from ..job import Job, NothingCompared, module_named
from ..messages import QUANTIZED, Running, Shaking
from . import loading

Change = Callable[[Any], Any]


def measure(job: Job[Running], calls: Sequence[Call], wanted: Shaking) -> None:
    rules = read_rules(job.inputs["calls"])
    tapped = loading.can_watch(job) and any(rules[key].tap for key in wanted.calls)
    stateful = any(rule.stateful for rule in rules.values())
    # Small inputs leave the rounding in later layers as it is, but a shaken bias does not.
    constants = QUANTIZED in wanted.bits.values() or not noise.always_moves(calls[0])
    model = _Model(job.aside(), tapped, stateful, constants)
    job.phase(job.args.phase)
    noise.measure(job.product("noise"), calls, wanted, model.load, stateful, _scales(job))


def _tflite_role(job: Job[Running]) -> str | None:
    if "tflite" in job.inputs:
        return "tflite"
    return "model" if job.model.format == TFLITE.name else None


def _scales(job: Job[Running]) -> dict[str, float]:
    """The step of each input that a TFLite file quantizes, by its name in the calls."""
    role, other = _tflite_role(job), (job.args.counterparts or {}).get("")
    if role is None:
        return {}
    found = tflite_file.input_scales(str(path_to_read(job.inputs[role], TFLITE)))
    return {other.inputs.get(key, key) if other else key: scale for key, scale in found.items()}


class _Model:
    """A model whose variables can be shaken. With `constants`, one that has none is rewritten."""

    def __init__(self, job: Job[Running], tapped: bool, stateful: bool, constants: bool) -> None:
        self._job, self._tapped, self._stateful, self._constants = job, tapped, stateful, constants
        self._caller: Caller | None = None
        #: Each float variable, and the file that has the value which it was loaded with.
        self._variables: list[tuple[Any, str]] = []
        self._is_shaken = False

    def load(self, change: Change | None) -> Caller:
        if self._caller is None or self._stateful:
            self._caller = self._load(self._job)
            self._variables, self._is_shaken = self._saved(self._caller), False
        if change and self._constants and not self._variables:
            copy = self._with_constants(change)
            return loading.for_the_calls(self._job, self._load(copy) if copy else self._caller)
        for variable, file in self._variables if change or self._is_shaken else ():
            variable.assign(change(np.load(file)) if change else np.load(file))
        self._is_shaken = change is not None
        return loading.for_the_calls(self._job, self._caller)

    def _load(self, job: Job[Running]) -> Caller:
        if self._tapped:
            return loading.watched(job)
        caller: Caller | None = module_named(job.args.runtime).load(job.with_args(job.args.args))
        if caller is None:
            raise NothingCompared("the step gives nothing to call")
        return caller

    def _saved(self, caller: Caller) -> list[tuple[Any, str]]:
        """The values wait on disk, so that the weights are in memory only once."""
        found = []
        variables = {id(one): one for one in getattr(caller, "weights", tuple)()}
        for number, variable in enumerate(variables.values()):
            value = np.asarray(variable.numpy())
            if value.dtype.name in ("float16", "float32", "float64"):
                found.append((variable, os.path.join(self._job.scratch, f"weight-{number}.npy")))
                np.save(found[-1][1], value)
        return found

    def _with_constants(self, change: Change) -> Job[Running] | None:
        """The job on a copy of its model, if the format can be rewritten."""
        job, kind = self._job.aside(), self._job.model.format
        job.scratch = os.path.join(job.scratch, "shaken")
        shutil.rmtree(job.scratch, ignore_errors=True)
        os.mkdir(job.scratch)
        role = _tflite_role(job)
        if role:
            path = str(path_to_read(job.inputs[role], TFLITE))
            job.inputs[role] = tempfile.mkdtemp(dir=job.scratch)
            with open(os.path.join(job.inputs[role], os.path.basename(path)), "wb") as file:
                file.write(tflite_file.with_constants(path, _on_bytes(change)))
            return job
        if "model" in job.inputs and kind in (SAVED_MODEL.name, FROZEN_GRAPH.name):
            from ..tensorflow import constants  # other runtimes' environments lack TensorFlow

            constants.use_changed_copy(job.with_args(job.args.args), change)
            return job
        return None


def _on_bytes(change: Change) -> Callable[[bytes, str], bytes]:
    return lambda data, dtype: bytes(change(np.frombuffer(data, dtype)).tobytes())
