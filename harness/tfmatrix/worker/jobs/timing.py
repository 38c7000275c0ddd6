"""Time a model's loading and its calls, for `check --perf`."""

from __future__ import annotations

import statistics
import time

import tensorflow as tf

from ..data.calls import Call, read_calls
from ..job import Job, module_named
from ..messages import Probing, Timing
from ..tensorflow import calling

#: After as many calls to warm up, a steady call is the median of this many, or more in this time.
_LEAST_CALLS = 5
_SECONDS = 0.4


def run(job: Job[Probing]) -> Timing:
    call = Call(dict(read_calls(job.inputs["calls"])[0].inputs))
    calling.set_up(job)
    if job.args.runtime == "runtimes.keras_load":
        dir(tf.keras.models)  # importing Keras is no part of loading a model
    started = time.perf_counter()
    caller = module_named(job.args.runtime).load(job)
    loaded = time.perf_counter()
    job.phase("call")
    times: list[float] = []
    while len(times) <= 2 * _LEAST_CALLS or sum(times[_LEAST_CALLS:]) < _SECONDS:
        before = time.perf_counter()
        caller(call)
        times.append(time.perf_counter() - before)
    return Timing(loaded - started, times[0], statistics.median(times[_LEAST_CALLS + 1 :]))
