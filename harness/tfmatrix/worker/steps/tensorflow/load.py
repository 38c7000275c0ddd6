"""`load`: load the model with `tf.saved_model.load`, call it, and compare."""

from __future__ import annotations

from typing import Collection

from ... import calling
from ...calls import Caller
from ...job import Job
from ...messages import Reading, Tap
from . import probes


def run(job: Job[Reading]) -> None:
    calling.load_and_compare(job, load, watch)


def load(job: Job[Reading]) -> Caller:
    return calling.caller_of(calling.load(job, "load"), job)


def watch(
    job: Job[Reading], taps: Collection[Tap], report: probes.Report, compiled: bool
) -> Caller:
    if taps:
        probes.use_edited_copy(job, probes.editor(taps, report, compiled))
    return load(job)
