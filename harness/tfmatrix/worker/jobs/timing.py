"""Time a model's loading and its calls, for `check --perf`."""

from __future__ import annotations

import statistics
import sys
import time

from ..data.calls import Call, read_calls
from ..job import Job, module_named
from ..messages import Running, Timing

#: After as many calls to warm up, a steady call is the median of this many, or more in this time.
_LEAST_CALLS = 5
_SECONDS = 0.4


def run(job: Job[Running]) -> Timing:
    call, runtime = Call(dict(read_calls(job.inputs["calls"])[0].inputs)), job.args.runtime
    if "tensorflow" in sys.modules:
        from ..tensorflow import calling

        calling.set_up(job)
    if runtime == "runtimes.keras_load":
        dir(sys.modules["tensorflow"].keras.models)  # importing Keras is no part of loading a model
    load = module_named(runtime).load
    started = time.perf_counter()
    caller = load(job.with_args(job.args.args))
    loaded = time.perf_counter()
    job.phase(job.args.phase)
    times: list[float] = []
    while len(times) <= 2 * _LEAST_CALLS or sum(times[_LEAST_CALLS:]) < _SECONDS:
        before = time.perf_counter()
        caller(call)
        times.append(time.perf_counter() - before)
    return Timing(loaded - started, times[0], statistics.median(times[_LEAST_CALLS + 1 :]))
