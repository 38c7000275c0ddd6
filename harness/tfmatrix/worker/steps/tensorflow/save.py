"""`save`: run the case's export function."""

from __future__ import annotations

import os
from typing import Any

from ... import calling, case_code, devices, signatures
from ...calls import Call, write_calls
from ...graph import Graph
from ...job import Broken, Job
from ...messages import CaseFunction
from . import prepare


def run(job: Job[CaseFunction]) -> None:
    calling.set_up(job)
    path = os.path.join(job.output, "model")
    with devices.saving_scope(job):
        job.phase("export")
        live = case_code.find_function(job)(path, **job.args.params)
    if not any(os.path.isfile(os.path.join(path, name)) for name in signatures.FILES):
        raise Broken(f"{job.args.function}() returned without writing a SavedModel to its path")
    if callable(live) and job.args.calls:
        job.phase("reference")
        _record_live_answers(job, live, path)


def _record_live_answers(job: Job[CaseFunction], live: Any, path: str) -> None:
    try:
        graph = Graph(signatures.meta_graph(path, job.args.tags))
        calls = prepare.build_calls(job.args.calls, job.args.signature, graph)
    except Broken:
        return  # `prepare` finds the same fault and reports it
    keys = sorted(graph.signatures[job.args.signature].outputs)
    answered = []
    for call in calls:
        outputs = calling.named(live(**calling.feed(call)), keys)
        answered.append(Call({}, {k: calling.from_tensorflow(v) for k, v in outputs.items()}))
    write_calls(os.path.join(job.output, "live"), answered, {})
