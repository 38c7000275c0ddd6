"""`load`: load the model with `tf.saved_model.load`."""

from __future__ import annotations

from typing import Collection

from ..data.calls import Caller
from ..job import Job
from ..messages import Reading, Tap
from ..tensorflow import calling, probes


def load(job: Job[Reading]) -> Caller:
    return calling.caller_of(calling.load(job, "load"), job)


def watch(
    job: Job[Reading], taps: Collection[Tap], report: probes.Report, compiled: bool
) -> Caller:
    if taps:
        probes.use_edited_copy(job, probes.editor(taps, report, compiled))
    return load(job)
