"""Check models: find them, measure each on its baseline and its targets, and judge the pairs."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from tfmatrix.errors import BadInput, Problem
from tfmatrix.formats.discovery import FoundModels, find_models, refuse_inside
from tfmatrix.judge.answer import answer_of, passed_over_answers
from tfmatrix.judge.claims import Pair
from tfmatrix.judge.model import graded
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project, Waiver
from tfmatrix.results.answers import Answer, MigrationOffer, ModelAnswer, WaiverInfo
from tfmatrix.results.folder import Collected, check_writable
from tfmatrix.results.stored import CellResult
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.steps.registry import STEPS
from tfmatrix.usermodels import perf
from tfmatrix.usermodels.baselines import Baseline
from tfmatrix.usermodels.blame import Inquiry
from tfmatrix.usermodels.building import with_signatures
from tfmatrix.usermodels.comparison import (
    Comparison,
    Measured,
    TargetKey,
    answers_for,
    by_target,
    tasks_in,
)
from tfmatrix.usermodels.entry_points import asked_steps
from tfmatrix.usermodels.finding import find_entry_points
from tfmatrix.usermodels.keeping import keep
from tfmatrix.usermodels.offers import offers
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.rerun import Rerun
from tfmatrix.usermodels.settling import announce, readers_of, settle
from tfmatrix.usermodels.trials import Tried
from tfmatrix.words import listed


def measure(
    wanted: Sequence[Selection],
    planner: Planner,
    executor: Executor,
    progress: Progress,
    out: Path | None = None,
    inquire: bool = True,
    keep_in: Path | None = None,
) -> Collected:
    """Measure each signature on its baseline and on each reader, and judge the pairs.

    With `inquire`, the cause of each unsafe answer and its remedies are measured too. The
    converted files that are proven are copied to `keep_in`.
    """
    found = [(selection, _find(selection, executor.new_folder(), progress)) for selection in wanted]
    entry_points = [
        t
        for selection, f in found
        for t in find_entry_points(
            with_signatures(f.models, selection, planner, executor), selection, executor.new_folder
        )
    ]
    _refuse_equal_names([model.name for _, f in found for model in f.models])
    passed_over = [
        _waived(answer, selection.waiver)
        for selection, f in found
        for answer in passed_over_answers(f.passed_over, map(str, readers_of(selection, planner)))
    ]
    asked = (step for t in entry_points for step in asked_steps(t.checked, t.selection.options))
    if keep_in and not any(STEPS[step].is_a_conversion for step in asked):
        hint = "Add --steps tflite, --quantize, or --runtime with onnxruntime or openvino."
        raise BadInput(Problem("no model is converted, so there is nothing to keep", hint))
    for folder in filter(None, (out, keep_in)):
        refuse_inside(folder, [model for _, f in found for model in f.models])
        check_writable(folder)
    announce(entry_points, planner, executor)
    baselines, project = settle(entry_points, planner, executor, counted=True), planner.project
    comparison, rerun = (
        Comparison(planner, executor),
        Rerun(entry_points, project, executor.backend, executor.access),
    )
    measured = comparison.measure(baselines, lambda one: one.cell(project))
    answers = answers_for(measured)
    unsafe = {
        key: Inquiry(Tried(answers[key], group), planner)
        for key, group in by_target(measured).items()
        if inquire and answers[key].answer is Answer.UNSAFE
    }
    _run_inquiries([*unsafe.values()], comparison, project, executor, progress)
    offered: dict[TargetKey, MigrationOffer] = {}
    with contextlib.suppress(KeyboardInterrupt):  # what has been measured is still reported
        groups = {key: inquiry.unsafe.measured for key, inquiry in unsafe.items()}
        offered = offers(groups, answers, planner, executor, progress)
    measured = [(one, _timed(one, pair, comparison, executor, progress)) for one, pair in measured]
    answers = answers_for(measured)
    for key, group in by_target(measured).items():
        answer = _with_findings(answers[key], unsafe[key]) if key in unsafe else answers[key]
        answer = answer.model_copy(update={"migration": offered.get(key)})
        answers[key] = _waived(answer, group[0][0].entry_point.selection.waiver)
    if keep_in:
        measured = [
            (one, _kept(pair, answers[key], comparison, keep_in, executor))
            for key, group in by_target(measured).items()
            for one, pair in group
        ]
        if not any(step.kept for _, pair in measured for step in pair.target.steps):
            progress.note("No converted file was proven, so none is kept.")
    retried = [one for i in unsafe.values() for _, tried in i.remedies for one in tried.measured]

    def cells(some: Iterable[Measured]) -> tuple[CellResult, ...]:
        return tuple(
            replace(graded(pair), rerun=rerun(one, comparison.cells[pair.target.id]))
            for one, pair in {pair.target.id: (one, pair) for one, pair in some}.values()
        )

    controls = {
        pair.baseline.id: (one, replace(pair, target=pair.baseline, max_slowdown=None))
        for one, pair in measured
    }
    gated = {t.model.name: t.selection.options for t in entry_points if t.selection.name}
    return comparison.collect().amended(
        cells=cells(measured),
        baselines=cells(controls.values()),
        remedies=cells(retried) or None,
        check=answer_of([*answers.values(), *passed_over], [pair for _, pair in measured]),
        check_options=wanted[-1].typed or wanted[-1].options,
        model_options=gated or None,
    )


def _find(selection: Selection, scratch: Path, progress: Progress) -> FoundModels:
    found, key = (
        find_models(map(Path, selection.paths), scratch, bool(selection.options.build)),
        selection.name,
    )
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
    return replace(pair, target=perf.timed(pair, cells, executor))


def _kept(
    pair: Pair, answer: ModelAnswer, comparison: Comparison, out: Path, executor: Executor
) -> Pair:
    record = comparison.records.get(pair.target.id)
    if record is None:  # the run was interrupted
        return pair
    return replace(pair, target=keep(pair.target, record, answer.reasons, out, executor))


def _run_inquiries(
    inquiries: Sequence[Inquiry],
    comparison: Comparison,
    project: Project,
    executor: Executor,
    progress: Progress,
) -> None:
    """Measure in rounds, each of which has the next trial of every inquiry."""
    running = [
        (inquiry, trials, next(trials, None)) for inquiry in inquiries for trials in [inquiry.run()]
    ]
    while not executor.interrupted and (round_ := [(i, t, side) for i, t, side in running if side]):
        planned = [inquiry.signatures(side) for inquiry, _, side in round_]
        everything = [one for own in planned for one in own]
        progress.note(
            f"Trying again with {listed([*{side.setup.trial: None for *_, side in round_}])}"
        )
        progress.taken_back(tasks_in(everything))
        measured = comparison.measure(everything, lambda one: one.cell(project))
        running = []
        for (inquiry, trials, _), own in zip(round_, planned, strict=True):
            ids = set(map(id, own))
            mine = [(one, pair) for one, pair in measured if id(one) in ids]
            (answer,) = answers_for(mine).values()
            with contextlib.suppress(StopIteration):
                running.append((inquiry, trials, trials.send(Tried(answer, mine))))


def _with_findings(answer: ModelAnswer, inquiry: Inquiry) -> ModelAnswer:
    remedies = tuple(remedy for remedy, _ in inquiry.remedies)
    best = next(
        (one for one in remedies if one.answer is Answer.SAFE), remedies[-1] if remedies else None
    )
    found = {"blame": tuple(inquiry.culprits) or None, "remedies": remedies or None, "remedy": best}
    return answer.model_copy(update=found)
