"""The job that loads a model on a runtime, makes the calls, and stores the answers."""

from __future__ import annotations

import os
import traceback
from dataclasses import replace
from typing import Any

from ..data.calls import TAPS, Answer, Call, answers_to, read_calls, read_rules, write_answers
from ..data.tensors import from_numpy
from ..job import Job, NothingCompared, module_named
from ..messages import Running, Tap
from .compare import check_answers


def run(job: Job[Running]) -> None:
    args, runtime = job.args, module_named(job.args.runtime)
    calls = read_calls(job.inputs["calls"]) if "calls" in job.inputs else []
    caller = runtime.load(job.with_args(args.args))
    if caller is None:  # a case's own function may have checked the model by itself
        return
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
    del caller
    if hasattr(runtime, "watch"):
        _write_taps(job.with_args(args.args), runtime, calls, os.path.join(folder, TAPS))


def _write_taps(job: Job[Any], runtime: Any, calls: list[Call], folder: str) -> None:
    """Store the tensors that stand in for outputs, from a second load with probes in it.

    The probes are ours, so a failure here only leaves those tensors out.
    """
    rules = read_rules(job.inputs["calls"])
    taps = {key: Tap(**rule.tap) for key, rule in rules.items() if rule.tap}
    if not taps:
        return
    job.phase("compare")
    seen: dict[Tap, Any] = {}

    def report(tap: Tap, value: Any) -> None:
        seen[tap] = from_numpy(value)

    def tapped(call: Call) -> Answer:
        seen.clear()
        caller(call)
        return {key: seen[tap] for key, tap in taps.items()}

    try:
        caller = runtime.watch(job.aside(), set(taps.values()), report, True)
        write_answers(folder, answers_to(calls, tapped))
    except Exception:
        traceback.print_exc()
