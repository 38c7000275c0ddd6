"""The job that compares one set of answers with its reference. It needs only numpy."""

from __future__ import annotations

from dataclasses import replace

from ..compare import noise
from ..compare.comparison import Comparison
from ..compare.output import Answers
from ..data.calls import Call, merged, read_answers, read_calls, read_rules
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
    Compared.NOISY: "has changed, but has so much noise that a fault would look the same",
}
_UNDECIDED = {Compared.UNMEASURED_TIE, Compared.NOISY}


def run(job: Job[Comparing]) -> None:
    check_answers(job, read_calls(job.inputs["calls"]), read_answers(job.inputs["answers"]))


def check_answers(job: Job[Comparing], calls: list[Call], answers: Answers) -> None:
    """The `compare` phase of every step. It returns only if some output was shown to be right."""
    job.phase("compare")
    calls, rules = _with_references(job, calls), {}
    for key, rule in read_rules(job.inputs["calls"], job.args.tolerance).items():
        if not rule.tap or key in answers[0]:  # only some runtimes can read a tensor inside
            rules[key] = replace(rule, shape=None) if job.args.across else rule
    measured = noise.read([job.inputs[role] for role in job.inputs if role.startswith("noise")])
    found = Comparison(calls, answers, rules, job.args, measured)
    outputs = job.result.outputs = found.outputs
    job.result.found = found.wanted
    faults = [output.message for output in outputs.values() if output.message]
    if faults:
        raise Mismatch("; ".join(faults))
    if not all(call.outputs for call in calls):
        raise NothingCompared("the writer gave no answers to compare with; add `outputs`")
    results = {output.result for output in outputs.values()}
    if Compared.MATCHES not in results or results & _UNDECIDED:
        unproven = {key: _PROVES_NOTHING.get(output.result) for key, output in outputs.items()}
        raise NothingCompared(", ".join(f"{key} {why}" for key, why in unproven.items() if why))


def _with_references(job: Job[Comparing], calls: list[Call]) -> list[Call]:
    """An output that the user has stated wins over the reference's."""
    if job.args.across:
        calls = [replace(call, inputs={}, outputs={}, stated=()) for call in calls]
    if "reference" in job.inputs:
        for call, answer in zip(calls, read_answers(job.inputs["reference"])):
            call.outputs = merged(call.outputs, answer)
    if "runners_up" in job.inputs:
        for call, ranked in zip(calls, read_calls(job.inputs["runners_up"])):
            call.candidates, call.candidate_scores = ranked.candidates, ranked.candidate_scores
    return calls
