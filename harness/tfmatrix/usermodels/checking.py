"""Check models: find them, measure each on its baseline and its targets, and judge the pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from packaging.version import Version

from tfmatrix.errors import BadInput, Problem
from tfmatrix.formats.discovery import FoundModels, find_models, refuse_inside
from tfmatrix.judge.answer import answer_of, passed_over_answers
from tfmatrix.judge.claims import Pair
from tfmatrix.judge.model import graded
from tfmatrix.judge.steps import Change
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project, Waiver
from tfmatrix.model.versions import branch_name
from tfmatrix.results.answers import Answer, ModelAnswer, Remedy, WaiverInfo
from tfmatrix.results.folder import Collected, check_writable
from tfmatrix.results.stored import CellResult
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.usermodels import perf
from tfmatrix.usermodels.baselines import Baseline
from tfmatrix.usermodels.comparison import Comparison, Measured, answers_for
from tfmatrix.usermodels.entry_points import (
    KERAS_2_MODULE,
    KERAS_2_PACKAGE,
    KERAS_2_VARIABLES,
)
from tfmatrix.usermodels.finding import find_entry_points
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.rerun import Rerun
from tfmatrix.usermodels.settling import announce, readers_of, settle


def measure(
    wanted: Sequence[Selection],
    planner: Planner,
    executor: Executor,
    progress: Progress,
    out: Path | None = None,
) -> Collected:
    """Measure each signature on its baseline and on each reader, and judge the pairs."""
    found = [(selection, _find(selection, executor.new_folder(), progress)) for selection in wanted]
    entry_points = [
        t
        for selection, f in found
        for t in find_entry_points(f.models, selection, executor.new_folder)
    ]
    _refuse_equal_names([model.name for _, f in found for model in f.models])
    passed_over = [
        _waived(answer, selection.waiver)
        for selection, f in found
        for answer in passed_over_answers(f.passed_over, map(str, readers_of(selection, planner)))
    ]
    if out:
        refuse_inside(out, [model for _, f in found for model in f.models])
        check_writable(out)
    announce(entry_points, planner, executor)
    baselines, project = settle(entry_points, planner, executor, counted=True), planner.project
    comparison, rerun = (
        Comparison(planner, executor),
        Rerun(entry_points, project, executor.backend, executor.access),
    )
    measured = comparison.measure(baselines, lambda one: one.cell(project))
    if again := _for_keras_2(measured):
        progress.note(f"Trying again with {KERAS_2_MODULE}")
        progress.taken_back(len(again))
    retried = comparison.measure(again, lambda one: _with_keras_2(one, project))
    measured = [(one, _timed(one, pair, comparison, executor, progress)) for one, pair in measured]
    answers, remedies = answers_for(measured), answers_for(retried)
    for one, pair in measured:
        key = pair.target.case, pair.target.reader
        answer = answers[key].model_copy(update={"remedy": _remedy(remedies.get(key))})
        answers[key] = _waived(answer, one.entry_point.selection.waiver)

    def cells(some: Iterable[Measured], keras_2: bool = False) -> tuple[CellResult, ...]:
        return tuple(
            replace(graded(pair), rerun=rerun(one, comparison.cells[pair.target.id], keras_2))
            for one, pair in some
        )

    controls = {
        pair.baseline.id: (one, replace(pair, target=pair.baseline, max_slowdown=None))
        for one, pair in measured
    }
    gated = {t.model.name: t.selection.options for t in entry_points if t.selection.name}
    return comparison.collect().amended(
        cells=cells(measured),
        baselines=cells(controls.values()),
        remedies=cells(retried, keras_2=True) or None,
        check=answer_of([*answers.values(), *passed_over], [pair for _, pair in measured]),
        check_options=wanted[-1].typed or wanted[-1].options,
        model_options=gated or None,
    )


def _find(selection: Selection, scratch: Path, progress: Progress) -> FoundModels:
    found, key = find_models(map(Path, selection.paths), scratch), selection.name
    for problem in found.passed_over:
        progress.note(f"Passed over {problem.where}: {problem.cause}")
    if key:
        alone = len(found.models) == 1
        found.models = [replace(m, name=key if alone else f"{key}/{m.name}") for m in found.models]
    return found


def _refuse_equal_names(names: Sequence[str]) -> None:
    for name in {name for name in names if names.count(name) > 1}:
        raise BadInput(Problem(f"two models are called {name}", "Rename the entry under `models`."))


def _waived(answer: ModelAnswer, waiver: Waiver | None) -> ModelAnswer:
    if waiver is None:
        return answer
    info = WaiverInfo(
        reason=waiver.reason,
        until=str(waiver.until),
        expired=waiver.until < date.today(),
        answers=tuple(map(Answer, waiver.answers)),
    )
    return answer.model_copy(update={"waiver": info})


def _timed(
    one: Baseline, pair: Pair, comparison: Comparison, executor: Executor, progress: Progress
) -> Pair:
    if not (one.entry_point.selection.options.perf and pair.checked) or executor.interrupted:
        return pair
    progress.note(f"Timing {pair.target.id}")
    cells = comparison.cells[pair.baseline.id], comparison.cells[pair.target.id]
    return replace(pair, target=replace(pair.target, perf=perf.measure(pair, cells, executor)))


def _for_keras_2(measured: Sequence[Measured]) -> list[Baseline]:
    """The signatures of each model that has a step which fails, where Keras 2 may help."""
    answers, found = answers_for(measured), {}
    for one, pair in measured:
        assert one.reader is not None
        entry_point, reasons = (
            one.entry_point,
            answers[pair.target.case, pair.target.reader].reasons,
        )
        kinds = {reason.kind for reason in reasons if reason.step}
        own = entry_point.successor.entry_point if entry_point.successor else entry_point
        changes = own.needs(one.reader, keras_2=True) != own.needs(one.reader)
        helps = own.model.outline.has_keras_2 and changes and not one.is_no_move
        if helps and kinds and Change.NO_PACKAGE not in kinds:
            found[id(one)] = one
    return list(found.values())


def _with_keras_2(one: Baseline, project: Project) -> Cell:
    """A label tells this cell from the one without the remedy."""
    return one.cell(project, True, **{"with": KERAS_2_MODULE})


def _remedy(answer: ModelAnswer | None) -> Remedy | None:
    if answer is None:
        return None
    return Remedy(
        answer=answer.answer,
        packages=(KERAS_2_PACKAGE.format(minor=branch_name(Version(answer.release))),),
        imports=(KERAS_2_MODULE,),
        variables=KERAS_2_VARIABLES,
        reasons=answer.reasons,
    )
