"""The job of `check`."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from tfmatrix.commands.check import perf
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown
from tfmatrix.formats.discovery import Found, find_models, refuse_inside
from tfmatrix.judge.answer import answer_of, answers_for, passed_over_answers
from tfmatrix.judge.steps import Change, Pair, graded
from tfmatrix.model.case import split_labels
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project, Waiver
from tfmatrix.model.records import CellRecord
from tfmatrix.model.release import Release
from tfmatrix.model.versions import branch_name
from tfmatrix.results.collect import Collected
from tfmatrix.results.describe import backend_arguments, path_argument, release_argument
from tfmatrix.results.folder import MATRIX, check_writable, write_results
from tfmatrix.results.stored import (
    Answer,
    CellResult,
    CheckOptions,
    Matrix,
    ModelAnswer,
    Remedy,
    WaiverInfo,
)
from tfmatrix.run.executor import Executor, open_run
from tfmatrix.run.planner import Planner
from tfmatrix.run.runner import Machine
from tfmatrix.usermodels.baselines import Baseline, readers_of, settle
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.targets import (
    KERAS_2_MODULE,
    KERAS_2_PACKAGE,
    KERAS_2_VARIABLES,
    find_targets,
)


def check(
    wanted: Sequence[Selection], out: Path, project: Project, machine: Machine, progress: Progress
) -> Matrix:
    if machine.scheduler and any(selection.options.perf for selection in wanted):
        raise BadInput(Problem("times are measured on one machine", "Leave --scheduler out."))
    with open_run(project, machine, progress) as (planner, executor):
        collected = measure(wanted, planner, executor, progress, out)
        write_results(out, collected)
    progress.note(f"Results: {shown(out / MATRIX)}")
    return collected.matrix


def measure(
    wanted: Sequence[Selection],
    planner: Planner,
    executor: Executor,
    progress: Progress,
    out: Path | None = None,
) -> Collected:
    """Measure each signature on its baseline and on each reader, and judge the pairs."""
    found = [(selection, _find(selection, executor.new_folder(), progress)) for selection in wanted]
    targets = [t for selection, f in found for t in find_targets(f.models, selection, progress)]
    _refuse_equal_names([model.name for _, f in found for model in f.models])
    answers = [
        _waived(answer, selection.waiver)
        for selection, f in found
        for answer in passed_over_answers(f.passed_over, map(str, readers_of(selection, planner)))
    ]
    if out:
        refuse_inside(out, [model for _, f in found for model in f.models])
        check_writable(out)
    comparison = _Comparison(settle(targets, planner, executor), planner, executor, progress)
    return comparison.collected(answers, wanted[-1].typed or wanted[-1].options)


def _find(selection: Selection, scratch: Path, progress: Progress) -> Found:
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
        reason=waiver.reason, until=str(waiver.until), expired=waiver.until < date.today()
    )
    return answer.model_copy(update={"waiver": info})


class _Comparison:
    """Measures the settled signatures on their readers, and then any remedies and times."""

    def __init__(
        self, found: Sequence[Baseline], planner: Planner, executor: Executor, progress: Progress
    ) -> None:
        self._found, self._project = found, planner.project
        self._executor, self._progress = executor, progress
        self._wanted = [
            (one, r) for one in found for r in readers_of(one.target.selection, planner)
        ]
        self._runtimes = planner.runtimes
        self._cells: dict[str, Cell] = {}
        #: For each target cell, by its id, the signature that it measures.
        self._origins: dict[str, Baseline] = {}
        self._records: dict[str, CellRecord] = {}

    def collected(self, passed_over: Sequence[ModelAnswer], typed: CheckOptions) -> Collected:
        pairs = self._pairs(self._wanted)
        answers = answers_for(pairs)
        doubtful = [
            (one, reader)
            for one, reader in self._wanted
            if _keras_2_may_help(answers[one.target.model.name, str(reader)], one, reader)
        ]
        retried = self._pairs(doubtful, keras_2=True)
        pairs = list(self._timed(pairs))
        answers, remedies = answers_for(pairs), answers_for(retried)
        for one, reader in self._wanted:
            key = one.target.model.name, str(reader)
            more = {
                "baseline_assumed": one.assumed or None,
                "remedy": _remedy(remedies.get(key), reader),
            }
            answers[key] = _waived(
                answers[key].model_copy(update=more), one.target.selection.waiver
            )
        controls = {pair.baseline.id: graded(replace(pair, target=pair.baseline)) for pair in pairs}
        gated = {
            o.target.model.name: o.target.selection for o in self._found if o.target.selection.name
        }
        return self._collect().amended(
            cells=tuple(map(graded, pairs)),
            baselines=tuple(controls.values()),
            remedies=tuple(map(graded, retried)) or None,
            check=answer_of([*answers.values(), *passed_over], pairs),
            check_options=typed,
            model_options={name: selection.options for name, selection in gated.items()} or None,
        )

    def _collect(self) -> Collected:
        return self._executor.collect(list(self._cells.values()), self._records)

    def _pairs(
        self, wanted: Sequence[tuple[Baseline, Release]], keras_2: bool = False
    ) -> list[Pair]:
        planned = []
        for one, reader in wanted:
            cell = one.cell(reader, self._project, keras_2)
            if keras_2:  # a label tells it from the cell without the remedy
                labels = {**cell.variant.labels, "with": KERAS_2_MODULE}
                cell = replace(cell, variant=replace(cell.variant, labels=labels))
            asked = self._runtimes.named(one.target.selection.options.runtimes)
            (control,) = self._runtimes.cells(one.cell(one.baseline, self._project), {})
            for target in self._runtimes.cells(cell, asked):
                only = one.target.selection.only
                planned.append((one, _with_only(control, only), _with_only(target, only)))
                self._origins[target.id] = one
        new = {c.id: c for _, *cells in planned for c in cells if c.id not in self._cells}
        if new:
            self._cells |= new
            self._records |= self._executor.execute(list(new.values()))
        results = {result.id: result for result in self._collect().matrix.cells} if planned else {}

        def result_of(one: Baseline, cell: Cell) -> CellResult:
            inputs = one.inputs if one.runs else None
            return replace(
                results[cell.id],
                inputs=inputs.source if inputs else None,
                calls=one.record.calls if inputs else None,
                rerun=self._rerun(one, cell, keras_2 and cell.reader != one.baseline),
            )

        return [
            Pair(
                result_of(one, control),
                result_of(one, cell),
                one.unchecked,
                one.target.selection.options.max_slowdown,
            )
            for one, control, cell in planned
        ]

    def _timed(self, pairs: Sequence[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            one = self._origins[pair.target.id]
            if (
                one.target.selection.options.perf
                and pair.checked
                and not self._executor.interrupted
            ):
                self._progress.note(f"Timing {pair.target.id}")
                cells = self._cells[pair.baseline.id], self._cells[pair.target.id]
                measured = perf.measure(pair, cells, self._executor)
                yield replace(pair, target=replace(pair.target, perf=measured))
            else:
                yield pair

    def _rerun(self, settled: Baseline, cell: Cell, keras_2: bool) -> str:
        """The command that checks one model again, with any others that its inputs are for."""
        selection, own = settled.target.selection, settled.target.model.source
        options, reader = selection.typed or selection.options, cell.reader
        asked = split_labels(cell.variant.labels, cell.runtimes)[1]
        users = [one.target for one in self._found if one.target.selection is selection]
        mine = {i for target in users if target.model.source == own for i in target.given}
        others = [t.model.source for t in users if mine and not set(t.given) <= mine]
        paths = [os.path.relpath(path) for path in dict.fromkeys([own, *others])]
        paths = [f"./{path}" if path in self._project.models else path for path in paths]
        words = list(map(path_argument, [selection.name] if selection.name else paths))
        words += [
            "--tf",
            release_argument(reader),
            "--baseline",
            release_argument(settled.baseline),
        ]
        variables = options.variables | (KERAS_2_VARIABLES if keras_2 else {})
        remedy = [KERAS_2_MODULE] if keras_2 else []
        for flag, values in (
            ("--inputs", options.inputs if mine else ()),
            ("--batch", [options.batch]),
            ("--steps", [",".join(options.steps) or None]),
            ("--runtime", [f"{name}={version}" for name, version in asked.items()]),
            ("--tolerance", [options.tolerance]),
            ("--with", [*options.packages, *remedy]),
            ("--import", [*remedy, *options.imports]),
            ("--env", [f"{name}={value}" for name, value in variables.items()]),
            ("--max-slowdown", [options.max_slowdown]),
        ):
            words += [word for value in values if value is not None for word in (flag, str(value))]
        switches = {"--perf": options.perf, "--no-safe-mode": not options.safe_mode}
        words += [flag for flag, given in switches.items() if given]
        words += backend_arguments(self._executor.backend, [reader, settled.baseline])
        return shlex.join(["tfmatrix", "check", *words, "--no-cache"])


def _with_only(cell: Cell, names: Sequence[str]) -> Cell:
    steps = {name: source for name, source in cell.steps.items() if name in names}
    return replace(cell, steps=steps) if steps else cell


def _keras_2_may_help(answer: ModelAnswer, settled: Baseline, reader: Release) -> bool:
    if answer.answer is Answer.SAFE or Change.NO_PACKAGE in {r.kind for r in answer.reasons}:
        return False
    target = settled.target
    changes = target.needs(reader, keras_2=True) != target.needs(reader)
    return target.model.outline.has_keras_2 and changes and reader != settled.baseline


def _remedy(answer: ModelAnswer | None, reader: Release) -> Remedy | None:
    if answer is None:
        return None
    return Remedy(
        answer=answer.answer,
        packages=(KERAS_2_PACKAGE.format(minor=branch_name(reader.version)),),
        imports=(KERAS_2_MODULE,),
        variables=KERAS_2_VARIABLES,
        reasons=answer.reasons,
    )
