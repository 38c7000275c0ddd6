"""Time a model's loading and its calls, for `check --perf`."""

from __future__ import annotations

import statistics
import time

import tensorflow as tf

from ... import calling
from ...calls import Call, read_calls
from ...job import Job
from ...messages import Answering, Timing
from .prepare import loader

#: After as many calls to warm up, a steady call is the median of this many, or more in this time.
_LEAST_CALLS = 5
_SECONDS = 0.4


def run(job: Job[Answering]) -> Timing:
    call = Call(dict(read_calls(job.inputs["calls"])[0].inputs))
    calling.set_up(job)
    if job.args.loader == "keras_load":
        dir(tf.keras.models)  # importing Keras is no part of loading a model
    started = time.perf_counter()
    caller = loader(job.args.loader).load(job)
    loaded = time.perf_counter()
    job.phase("call")
    times: list[float] = []
    while len(times) <= 2 * _LEAST_CALLS or sum(times[_LEAST_CALLS:]) < _SECONDS:
        before = time.perf_counter()
        caller(call)
        times.append(time.perf_counter() - before)
    return Timing(loaded - started, times[0], statistics.median(times[_LEAST_CALLS + 1 :]))
