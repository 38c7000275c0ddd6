"""`save`: run the case's export function."""

from __future__ import annotations

import os
from typing import Any, Iterable

from ..data import literals
from ..data.calls import write_answers
from ..formats import FORMATS, path_to_read, path_to_write
from ..job import Broken, Job
from ..messages import CaseFunction, Described, WrittenCall
from ..tensorflow import calling, case_code, devices, signatures
from . import prepare


def run(job: Job[CaseFunction]) -> Described | None:
    calling.set_up(job)
    kind, folder = FORMATS[job.model.format], os.path.join(job.output, "model")
    path = path_to_write(folder, kind)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with devices.saving_scope(job):
        job.phase("export")
        live = case_code.find_function(job)(path, **job.args.params)
    if path_to_read(folder, kind) is None:
        raise Broken(f"{job.args.function}() returned without writing {kind.title} to its path")
    job.inputs["model"] = folder
    if any(call.returned for call in job.args.calls):
        job.phase("reference")
        return _settle_returned_calls(job, live)
    if callable(live) and job.args.calls:
        job.phase("reference")
        _record_live_answers(job, live)
    return None


def _settle_returned_calls(job: Job[CaseFunction], returned: Any) -> Described:
    graph = prepare.outline(job)
    signature = signatures.pick(signatures.specs(graph.proto), job.args.signature)
    if not isinstance(returned, Iterable):
        raise Broken("the case has `calls: returned`, so its function must return a list of calls")
    calls = literals.build_calls([WrittenCall(**call) for call in returned], signature)
    if not calls:
        raise Broken("the list of calls is empty")
    return prepare.settle(job, graph, calls)


def _record_live_answers(job: Job[CaseFunction], live: Any) -> None:
    try:
        graph = prepare.outline(job)
        calls = prepare.build_calls(job, job.args.calls, graph)
    except Exception:
        return  # `prepare` finds the same fault and reports it
    keys = sorted(graph.signatures[job.args.signature].outputs)
    returned = (calling.named(live(**calling.feed(call)), keys) for call in calls)
    answers = ({k: calling.from_tensorflow(v) for k, v in one.items()} for one in returned)
    write_answers(os.path.join(job.output, "live"), answers)
