"""The job that compares one set of answers with its reference. It needs only numpy."""

from __future__ import annotations

from dataclasses import replace

from ..compare.comparison import compare
from ..data.calls import Answer, Call, read_answers, read_calls, read_rules
from ..job import Job, Mismatch, NothingCompared
from ..messages import Compared, Comparing

_PROVES_NOTHING = {
    Compared.IGNORED: "is ignored",
    Compared.RANDOM: "is random",
    Compared.EMPTY: "is empty",
    Compared.ALL_NAN: "is all NaN",
    Compared.CONSTANT: "is the same for every input",
    Compared.NO_REFERENCE: "has no reference",
    Compared.UNMEASURED_TIE: "has another index in a last place, whose runners-up are not known",
}


def run(job: Job[Comparing]) -> None:
    check_answers(job, read_calls(job.inputs["calls"]), read_answers(job.inputs["answers"]))


def check_answers(job: Job[Comparing], calls: list[Call], answers: list[Answer]) -> None:
    """The `compare` phase of every step. It returns only if some output was shown to be right."""
    job.phase("compare")
    calls, rules = _with_references(job, calls), {}
    for key, rule in read_rules(job.inputs["calls"], job.args.tolerance).items():
        if not rule.tap or key in answers[0]:  # only some runtimes can read a tensor inside
            rules[key] = replace(rule, shape=None) if job.args.across else rule
    outputs = job.result.outputs = compare(calls, answers, rules)
    faults = [output.message for output in outputs.values() if output.message]
    if faults:
        raise Mismatch("; ".join(faults))
    if not all(call.outputs for call in calls):
        raise NothingCompared("the writer gave no answers to compare with; add `outputs`")
    results = {output.result for output in outputs.values()}
    if Compared.MATCHES not in results or Compared.UNMEASURED_TIE in results:
        unproven = {key: _PROVES_NOTHING.get(output.result) for key, output in outputs.items()}
        raise NothingCompared(", ".join(f"{key} {why}" for key, why in unproven.items() if why))


def _with_references(job: Job[Comparing], calls: list[Call]) -> list[Call]:
    """An output that the user has stated wins over the reference's."""
    if job.args.across:
        calls = [replace(call, inputs={}, outputs={}, stated=[]) for call in calls]
    if "reference" in job.inputs:
        for call, answer in zip(calls, read_answers(job.inputs["reference"])):
            call.outputs = {**answer, **call.outputs}
    if "runners_up" in job.inputs:
        for call, ranked in zip(calls, read_calls(job.inputs["runners_up"])):
            call.candidates, call.candidate_scores = ranked.candidates, ranked.candidate_scores
    return calls
