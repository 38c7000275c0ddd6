"""The job that loads a model on a runtime, makes the calls, and stores the answers."""

from __future__ import annotations

import os
import traceback
from dataclasses import replace

from ..data.calls import TAPS, answers_to, read_calls, read_rules, write_answers
from ..job import Job, NothingCompared, module_named
from ..messages import Running
from . import loading, shaking
from .compare import check_answers


def run(job: Job[Running]) -> None:
    args, runtime = job.args, module_named(job.args.runtime)
    calls = read_calls(job.inputs["calls"]) if "calls" in job.inputs else []
    if args.shaking:
        shaking.measure(job, calls, args.shaking)
        return
    loaded = runtime.load(job.with_args(args.args))
    if loaded is None:  # a case's own function may have checked the model by itself
        return
    caller = loading.for_the_calls(job, loaded)
    job.phase(args.phase)
    if args.signatures:
        for number, name in enumerate(args.signatures):
            own = (replace(one, signature=name) for one in read_calls(job.inputs[f"calls{number}"]))
            write_answers(os.path.join(job.output, f"answers{number}"), answers_to(own, caller))
        return
    if not calls:
        raise NothingCompared("the model was loaded, but not called")
    if args.compare:
        check_answers(job.with_args(args.compare), calls, list(answers_to(calls, caller)))
        return
    folder = os.path.join(job.output, "answers")
    write_answers(folder, answers_to(calls, caller))
    del caller, loaded
    taps = [key for key, rule in read_rules(job.inputs["calls"]).items() if rule.tap]
    if taps and loading.can_watch(job):
        job.phase("compare")
        try:
            watched = loading.watched(job)
            answers = answers_to((replace(call, drawn=()) for call in calls), watched)
            write_answers(os.path.join(folder, TAPS), ({k: a[k] for k in taps} for a in answers))
        except Exception:  # the probes are ours, so a failure here only leaves those tensors out
            traceback.print_exc()
