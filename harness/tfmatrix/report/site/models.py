"""What the page of a check shows of each model: its answer, and then each of its outputs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from packaging.version import Version

from tfmatrix.jobs.step import SERVE, USES
from tfmatrix.judge.data_words import accuracy_words, read_words
from tfmatrix.judge.move_words import activities, blame_words, is_for, remedies_of, remedy_result
from tfmatrix.report.site.plots import Plot, plots
from tfmatrix.report.words import cost_rows, label
from tfmatrix.results.answers import Answer, CheckAnswer, ModelAnswer, Remedy
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.steps.registry import LOADERS
from tfmatrix.words import counted
from tfmatrix.worker.messages import Compared, OutputResult


@dataclass(frozen=True)
class Row:
    """One output of a signature, or a step that gave none. Loaders that agree share a row."""

    cell: str
    signature: str
    output: str
    steps: str
    #: The outcome whose mark it gets.
    mark: str
    result: str
    drift: str


@dataclass(frozen=True)
class ModelPage:
    """One model on one release."""

    answer: ModelAnswer
    inputs: str
    rows: Sequence[Row]
    costs: Sequence[tuple[str, ...]]
    #: Sentences on its uses, on the cause, on the accuracy, and on how the data was read.
    data: Sequence[str]
    plots: Sequence[Plot]
    #: Each remedy, and the answer with it in words.
    remedies: Sequence[tuple[Remedy, str]]

    @property
    def migrated(self) -> str:
        """The uses for which a migrated file is safe, in words."""
        return activities(self.answer.migration.uses) if self.answer.migration else ""


def pages(answer: CheckAnswer, cells: Sequence[CellResult]) -> Iterator[ModelPage]:
    """The gravest answers come first."""
    own: dict[tuple[str, str], list[CellResult]] = {}
    for cell in cells:
        own.setdefault((cell.case, cell.reader), []).append(cell)
    for model in sorted(answer.models, key=lambda model: list(Answer).index(model.answer)):
        found = [c for c in own.get((model.model, model.release), []) if is_for(model, c)]
        sources = dict.fromkeys(cell.inputs.replace("_", "-") for cell in found if cell.inputs)
        calls = sum(cell.calls or 0 for cell in found)
        costs = [row for cell in found for row in cost_rows(cell)]
        inputs = f"{counted(calls, 'call')} with {' and '.join(sources)} inputs" if calls else ""
        data = [*map(accuracy_words, model.accuracy or ()), *map(read_words, model.data or ())]
        data = [*_uses_and_causes(model), *data]
        rows = [row for cell in found for row in _rows(cell)]
        drawn = [plot for cell in found for plot in plots(cell)]
        remedies = [(remedy, remedy_result(remedy)) for _, remedy in remedies_of([model])]
        yield ModelPage(model, inputs, rows, costs, data, drawn, remedies)


@dataclass(frozen=True)
class Overview:
    """Models down, and each target's uses across."""

    #: Each target, with its uses.
    targets: Mapping[str, Sequence[str]]
    #: By model, for each target, the answer for each of those uses, and any proven remedy.
    rows: Mapping[str, Sequence[tuple[Sequence[Answer | None], str]]]


def overview(answer: CheckAnswer) -> Overview | None:
    """None for one model on one target, whose own section says it all."""
    kerases: dict[tuple[str, str], set[str | None]] = {}
    for model in answer.models:
        kerases.setdefault((model.model, model.release), set()).add(model.keras)
    several = {release for (_, release), found in kerases.items() if len(found) > 1}
    found = {
        (
            m.model,
            m.release + f" with Keras {m.keras}" * (m.release in several and bool(m.keras)),
        ): m
        for m in sorted(answer.models, key=lambda m: (Version(m.release), Version(m.keras or "0")))
    }
    if len(found) < 2:
        return None
    targets = {
        target: [
            u for u in USES if any(u in _uses(m) for (_, t), m in found.items() if t == target)
        ]
        for _, target in found
    }

    def entry(model: ModelAnswer | None, uses: Sequence[str]) -> tuple[list[Answer | None], str]:
        return [_uses(model).get(use) if model else None for use in uses], _remedy(model)

    gravest_first = sorted(answer.models, key=lambda model: list(Answer).index(model.answer))
    rows = {
        m.model: [entry(found.get((m.model, target)), uses) for target, uses in targets.items()]
        for m in gravest_first
    }
    return Overview(targets, rows)


def _uses(model: ModelAnswer) -> Mapping[str, Answer]:
    return model.uses or dict.fromkeys([SERVE], model.answer)


def _remedy(model: ModelAnswer | None) -> str:
    if model is None:
        return ""
    found = [f"{remedy.title}: {remedy_result(remedy)}" for _, remedy in remedies_of([model])]
    if model.migration:
        found.append(f"migrate: safe for {activities(model.migration.uses)}")
    return "; ".join(found)


def _uses_and_causes(model: ModelAnswer) -> Iterator[str]:
    if len(uses := model.uses or {}) > 1:
        yield " ".join(f"For {activities([use])} it is {answer}." for use, answer in uses.items())
    for culprit in model.blame or ():
        yield f"The cause is {blame_words(culprit)}."


def _rows(cell: CellResult) -> Iterator[Row]:
    alike: dict[tuple[str, str, str, str], list[str]] = {}
    for step in cell.steps:
        results = [(key, *_output(out)) for key, out in (step.outputs or {}).items()]
        for result in results or [("", step.outcome, _failure(step), "")]:
            alike.setdefault(result, []).append(LOADERS.get(step.step, step.step))
    for (output, mark, words, drift), steps in sorted(alike.items(), key=lambda item: item[0][0]):
        yield Row(cell.id, label(cell), output, ", ".join(steps), mark, words, drift)


def _output(output: OutputResult) -> tuple[str, str, str]:
    drift = "" if output.drift is None else f"{output.drift:.2g}"
    if output.result is Compared.DIFFERS:
        counts = (
            f"{output.differing:,} of {output.values:,} values differ" if output.differing else ""
        )
        rows = (
            f"; the largest agrees in {output.rows_agreeing:,} of {output.rows:,} rows"
            if output.rows
            else ""
        )
        if output.least_tolerance and output.least_tolerance < 1:
            rows += f"; a tolerance of {output.least_tolerance:g} would pass"
        return "mismatch", counts + rows if counts else output.message or "differs", drift
    if output.result is Compared.MATCHES and output.accuracy and output.accuracy.limit is not None:
        return "ok", "its accuracy holds", drift
    if output.result is Compared.MATCHES and output.draws:
        return "ok", f"its distribution matches, over {output.draws:,} calls", drift
    if output.result is Compared.MATCHES:
        traded = (
            f", {output.traded:,} of them trading places with a near-tie" if output.traded else ""
        )
        noise = (
            f", {output.within_noise:,} of them within their noise" if output.within_noise else ""
        )
        return "ok", f"{output.values or 0:,} values match{traded}{noise}", drift
    return "unsupported", f"not compared: {output.result.value.replace('_', ' ')}", ""


def _failure(step: StepResult) -> str:
    words = f"{step.outcome} in {step.phase}" if step.phase else str(step.outcome)
    return f"{words}. {step.reason}" if step.reason else words
