"""The job of `check`."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfmatrix.commands.check.answer import answer_of
from tfmatrix.commands.check.baselines import Baseline, settle
from tfmatrix.commands.check.given import read_inputs
from tfmatrix.commands.check.judge import Pair, graded
from tfmatrix.commands.check.targets import Target, targets_of
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown
from tfmatrix.formats.discovery import Model, find_models, refuse_inside
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.release import Release
from tfmatrix.model.versions import Term, parse_terms
from tfmatrix.results.collect import Collected
from tfmatrix.results.describe import backend_arguments, path_argument, release_argument
from tfmatrix.results.folder import MATRIX, check_writable, write_results
from tfmatrix.results.stored import CellResult, CheckOptions, Matrix
from tfmatrix.run.executor import Executor, open_run
from tfmatrix.run.runner import Machine


@dataclass(frozen=True)
class CheckRequest:
    """The command line of `check` or `downgrade`."""

    project: Project
    paths: Sequence[Path]
    tf: Sequence[Term]
    baseline: Sequence[Term]
    options: CheckOptions
    machine: Machine


def find_targets(
    models: Sequence[Model], options: CheckOptions, progress: Progress, use_all: bool = True
) -> list[Target]:
    """List the models' signatures. With `use_all`, a given call that fits none is refused."""
    given = [
        (name, number, call)
        for name in options.inputs
        for number, call in enumerate(read_inputs(Path(os.path.abspath(name))), 1)
    ]
    calls = [call for *_, call in given]
    targets = [t for model in models for t in targets_of(model, calls, options, progress)]
    used = {i for target in targets for i in target.given}
    for i, (name, number, call) in enumerate(given):
        if use_all and i not in used:
            cause = (
                f"call {number}, with {sorted({*call.inputs, *call.outputs})}, fits no signature"
            )
            hint = "`tfmatrix inspect MODEL` lists each signature's inputs and outputs."
            raise BadInput(Problem(cause, hint, name))
    return targets


def check(request: CheckRequest, out: Path, progress: Progress) -> Matrix:
    """Measure each signature on its baseline and on each reader, judge the pairs and store them."""
    with open_run(request.project, request.machine, progress) as (planner, executor):
        found = find_models(request.paths, executor.new_folder())
        refuse_inside(out, found.models)
        for problem in found.passed_over:
            progress.note(f"Passed over {problem.where}: {problem.cause}")
        targets = find_targets(found.models, request.options, progress)
        readers = planner.resolve(request.tf or parse_terms(["latest"]))
        chosen = planner.one_release(request.baseline, "--baseline")
        check_writable(out)
        baselines = settle(targets, chosen, readers, planner, executor)
        collected = _compare(baselines, readers, found.passed_over, request, executor)
        write_results(out, collected)
    progress.note(f"Results: {shown(out / MATRIX)}")
    return collected.matrix


def _compare(
    found: Sequence[Baseline],
    readers: Sequence[Release],
    passed_over: Sequence[Problem],
    request: CheckRequest,
    executor: Executor,
) -> Collected:
    planned = [
        (settled, [settled.cell(r, request.project) for r in (settled.baseline, *readers)])
        for settled in found
    ]
    plan = list({cell.id: cell for _, cells in planned for cell in cells}.values())
    collected = executor.collect(plan, executor.execute(plan))
    results = {result.id: result for result in collected.matrix.cells}

    def result_of(settled: Baseline, cell: Cell) -> CellResult:
        inputs = settled.inputs if settled.runs else None
        return replace(
            results[cell.id],
            inputs=inputs.source if inputs else None,
            calls=len(inputs.calls) if inputs else None,
            rerun=_rerun(settled, cell.reader, found, executor.backend),
        )

    pairs = [
        Pair(result_of(settled, control), result_of(settled, cell), settled.unchecked)
        for settled, (control, *cells) in planned
        for cell in cells
    ]
    controls = {pair.baseline.id: graded(replace(pair, target=pair.baseline)) for pair in pairs}
    return collected.amended(
        cells=tuple(map(graded, pairs)),
        baselines=tuple(controls.values()),
        check=answer_of(pairs, passed_over),
        check_options=request.options,
    )


def _rerun(settled: Baseline, reader: Release, everyone: Sequence[Baseline], backend: str) -> str:
    """The command that checks one model again, with any others that its inputs file is for."""
    options = settled.target.options
    own = settled.target.model.source
    users = [one.target for one in everyone if one.target.given]
    mine = {i for target in users if target.model.source == own for i in target.given}
    others = [t.model.source for t in users if mine and not set(t.given) <= mine]
    words = [path_argument(os.path.relpath(path)) for path in dict.fromkeys([own, *others])]
    words += ["--tf", release_argument(reader), "--baseline", release_argument(settled.baseline)]
    for flag, values in (
        ("--inputs", options.inputs if mine else ()),
        ("--steps", [",".join(options.steps)] if options.steps else ()),
        ("--tolerance", () if options.tolerance is None else [str(options.tolerance)]),
        ("--with", options.packages),
        ("--import", options.imports),
        ("--env", [f"{name}={value}" for name, value in options.variables.items()]),
    ):
        words += [word for value in values for word in (flag, value)]
    words += backend_arguments(backend, [reader, settled.baseline])
    return shlex.join(["tfmatrix", "check", *words, "--no-cache"])
