"""Make a loaded model answer a job's calls: under the reference's names, and with its taps."""

from __future__ import annotations

from typing import Any

from ..data import counterparts
from ..data.calls import Answer, Call, Caller, WithWeights, read_rules
from ..data.tensors import from_numpy
from ..job import Job, module_named
from ..messages import Running, Tap


def for_the_calls(job: Job[Running], loaded: Caller) -> Caller:
    if job.args.counterparts is None:
        return loaded
    return counterparts.adapted(loaded, job.args.counterparts, read_rules(job.inputs["calls"]))


def can_watch(job: Job[Running]) -> bool:
    return hasattr(module_named(job.args.runtime), "watch") and job.args.counterparts is None


def watched(job: Job[Running]) -> Caller:
    """Load the model with probes in it. Its answers have the tensors that stand in for outputs."""
    rules = read_rules(job.inputs["calls"])
    taps = {key: Tap(**rule.tap) for key, rule in rules.items() if rule.tap}
    seen: dict[Tap, Any] = {}

    def report(tap: Tap, value: Any) -> None:
        seen[tap] = from_numpy(value)

    def call(call: Call) -> Answer:
        seen.clear()
        return {**caller(call), **{key: seen[tap] for key, tap in taps.items() if tap in seen}}

    own = job.with_args(job.args.args).aside()
    caller = module_named(job.args.runtime).watch(own, set(taps.values()), report, True)
    return WithWeights(call, getattr(caller, "weights", tuple))
