"""Make results fit for sharing, by leaving out all that could quote a private model or its data.

TensorFlow's messages and logs quote inputs, vocabulary and whole configurations in no fixed form.
So nothing is searched for in them and struck out. Only words of our own are kept.
"""

import builtins
import re
import shlex
from collections.abc import Mapping, Set
from dataclasses import replace

from tfmatrix.model.variables import env_argument
from tfmatrix.report.causes import cause_of
from tfmatrix.results.answers import ModelAnswer, Reason, Remedy
from tfmatrix.results.changes import Change, Side
from tfmatrix.results.history import History
from tfmatrix.results.stored import CellResult, Matrix, StepResult
from tfmatrix.worker.messages import OutputResult

LEFT_OUT = "[Details are left out, since they may quote private data.]"
_EXCEPTIONS = {
    *(name for name in dir(builtins) if name.endswith("Error")),
    *(
        f"{name}Error"
        for name in """
        Aborted AlreadyExists Cancelled Converter DataLoss DeadlineExceeded FailedPrecondition
        Internal InvalidArgument NotFound OutOfRange PermissionDenied ResourceExhausted Unavailable
        Unimplemented Unknown
        """.split()
    ),
}
_OUR_WORDS = re.compile(
    r"\d[\d,]* of \d[\d,]* values differ|^SIG[A-Z]+|stopped at the (?:time|memory) limit"
    r"|the accuracy drops from [\d.]+% to [\d.]+%|its distribution differs"
    r"|a tolerance of [\d.e-]+ would pass"
    r"|nothing was compared|^the sandbox|(?<=dd )--allow(?:-network| PATH)"
)
#: These reasons are made of names and counts alone.
_OUR_REASONS = {
    *("branch_not_taken", "no_signature", "not_compared", "own_baseline", "passed_over"),
    *("no_accuracy", "noisy", "proves_nothing", "random", "slower", "unmeasured_tie"),
}
#: In these, our own words end at the first colon.
_QUOTING_REASONS = {
    *("does_not_load", "no_baseline", "no_inputs", "not_explored", "stand_in", "unstable"),
    *("unfit_inputs", "use"),
}


def gist(message: str) -> str:
    """What kind of failure a message tells of, in words that come from no model."""
    if message.endswith(LEFT_OUT):
        return message
    raised = (word for word in re.findall(r"\w+Error\b", message) if word in _EXCEPTIONS)
    ours = _OUR_WORDS.findall(message)
    kinds = ", ".join(dict.fromkeys([*ours, *list(raised)[:1]]))
    cause = cause_of(message)
    return " ".join(filter(None, [kinds and f"{kinds}.", cause and cause.words, LEFT_OUT]))


def redacted(matrix: Matrix) -> Matrix:
    """The same results, with no log, value or quoted text of a private case."""
    if not (private := matrix.private_cases):
        return matrix
    said: dict[str, str] = {}
    update: dict[str, object] = {
        key: tuple(_cell(cell, said) if cell.case in private else cell for cell in cells)
        for key in ("cells", "baselines", "remedies")
        if (cells := getattr(matrix, key))
    }
    if matrix.check:
        models = tuple(_model(model, said) for model in matrix.check.models)
        update["check"] = matrix.check.model_copy(update={"models": models})
    return matrix.model_copy(update=update)


def redacted_history(history: History, private: Set[str]) -> History:
    def side(one: Side | None) -> Side | None:
        return one and one.model_copy(update={"message": _optional(one.message)})

    def change(one: Change) -> Change:
        sides = {"before": side(one.before), "after": side(one.after)}
        return one.model_copy(update=sides) if one.case in private else one

    runs = (r.model_copy(update={"changes": tuple(map(change, r.changes))}) for r in history.runs)
    return History(runs=tuple(runs))


def _optional(message: str | None) -> str | None:
    return message and gist(message)


def _cell(cell: CellResult, said: dict[str, str]) -> CellResult:
    """`said` gathers what each message became, since the reasons of a check repeat them."""
    of_jobs = {step.message for step in cell.steps if step.environments or step.log}
    steps = tuple(_step(step, step.message in of_jobs) for step in cell.steps)
    for old, new in zip(cell.steps, steps, strict=True):
        said.setdefault(old.message or "", new.message or "")
    reach = cell.reach
    timings = [replace(one, message=_optional(one.message)) for one in cell.timings]
    if reach:
        refusal, warm_up = _optional(reach.refusal), _optional(reach.warm_up_error)
        reach = replace(reach, refusal=refusal, warm_up_error=warm_up)
    return replace(
        cell,
        steps=steps,
        reach=reach,
        perf=timings[0] if timings else None,
        converted_perf=tuple(timings[1:]) or None,
        not_checked=cell.not_checked and "It was not checked in full.",
        rerun=_rerun(cell.rerun),
    )


def _step(step: StepResult, from_a_job: bool) -> StepResult:
    """A step that started no job, as when an install fails, has never seen the model."""
    ours = not (from_a_job or step.outcome.failed)
    return replace(
        step,
        message=step.message if ours else _optional(step.message),
        failure=None,
        outputs=_outputs(step.outputs),
        across=_outputs(step.across),
        expected=step.expected and step.expected.partition(" with '")[0],
        kept=None,
        log=None,
    )


def _outputs(outputs: Mapping[str, OutputResult] | None) -> dict[str, OutputResult] | None:
    def place(worst: Mapping[str, object] | None) -> dict[str, object] | None:
        return {key: worst[key] for key in ("call", "index") if key in worst} if worst else None

    return {
        key: replace(one, worst=place(one.worst), least_atol=None, message=_optional(one.message))
        for key, one in (outputs or {}).items()
    } or None


def _rerun(command: str) -> str:
    """Older results have the values of private variables in their commands."""
    words = shlex.split(command)
    for place in (i + 1 for i, word in enumerate(words[:-1]) if word == "--env"):
        name, equals, value = words[place].partition("=")
        words[place] = env_argument(name, value if equals else None)
    return shlex.join(words)


def _model(model: ModelAnswer, said: Mapping[str, str]) -> ModelAnswer:
    def reasons(some: tuple[Reason, ...]) -> tuple[Reason, ...]:
        return tuple(one.model_copy(update={"message": _reason(one, said)}) for one in some)

    def remedy(one: Remedy) -> Remedy:
        return one.model_copy(update={"reasons": reasons(one.reasons)})

    update = {
        "reasons": reasons(model.reasons),
        "remedy": model.remedy and remedy(model.remedy),
        "remedies": model.remedies and tuple(map(remedy, model.remedies)),
    }
    return model.model_copy(update=update)


def _reason(reason: Reason, said: Mapping[str, str]) -> str:
    message = reason.message
    if reason.kind in _OUR_REASONS:
        return message
    lead, colon, quoted = message.partition(": ")
    if reason.kind in _QUOTING_REASONS:
        return f"{lead}: {said.get(quoted) or gist(quoted)}" if colon else message
    return said.get(message) or gist(message)
