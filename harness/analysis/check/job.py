"""The job of `check`."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.analysis.check.answer import answer_of
from harness.analysis.check.baselines import Settled, settle
from harness.analysis.check.given import read_inputs
from harness.analysis.check.judge import Pair, graded
from harness.analysis.check.targets import Target, targets_of
from harness.analysis.savedmodel.finding import Model
from harness.errors import BadInput, Problem
from harness.model.case import Requirements
from harness.model.plan import Cell
from harness.model.release import Extras, Release
from harness.results.collect import Collected
from harness.results.describe import backend_arguments, path_argument, release_argument
from harness.results.stored import CellResult, CheckOptions
from harness.run.session import Session


def find_targets(
    models: Sequence[Model], options: CheckOptions, session: Session, use_all: bool = True
) -> list[Target]:
    """With `use_all`, each of the user's calls must be meant for one of these models."""
    given = [
        (name, number, call)
        for name in options.inputs
        for number, call in enumerate(read_inputs(Path(os.path.abspath(name))), 1)
    ]
    extras = Extras(options.packages, allow_later=bool(options.packages))
    requires = Requirements(extras=extras, imports=options.imports, variables=options.variables)
    calls = [call for *_, call in given]
    targets = [
        target
        for model in models
        for target in targets_of(model, calls, requires, options.tolerance, session.progress)
    ]
    used = {i for target in targets for i in target.given}
    for i, (name, number, call) in enumerate(given):
        if use_all and i not in used:
            cause = (
                f"call {number}, with {sorted({*call.inputs, *call.outputs})}, fits no signature"
            )
            hint = "`tfmatrix inspect MODEL` lists each signature's inputs and outputs."
            raise BadInput(Problem(cause, hint, name))
    return targets


def check(
    targets: Sequence[Target],
    passed_over: Sequence[Problem],
    baseline: Release | None,
    readers: Sequence[Release],
    options: CheckOptions,
    session: Session,
) -> Collected:
    """Measure each signature on its baseline and on each reader, and judge the pairs."""
    found = settle(targets, baseline, readers, session)
    planned = [
        (settled, [settled.cell(r, options.steps, session) for r in (settled.baseline, *readers)])
        for settled in found
    ]
    plan = list({cell.id: cell for _, cells in planned for cell in cells}.values())
    collected = session.collect(plan, session.execute(plan))
    results = {result.id: result for result in collected.matrix.cells}

    def result_of(settled: Settled, cell: Cell) -> CellResult:
        inputs = settled.inputs if settled.runs else None
        return replace(
            results[cell.id],
            inputs=inputs.source if inputs else None,
            calls=len(inputs.calls) if inputs else None,
            rerun=_rerun(settled, cell.reader, found, options, session),
        )

    pairs = [
        Pair(result_of(settled, control), result_of(settled, cell), settled.unchecked)
        for settled, (control, *cells) in planned
        for cell in cells
    ]
    judged = {
        "cells": tuple(map(graded, pairs)),
        "baselines": tuple(
            {p.baseline.id: graded(replace(p, target=p.baseline)) for p in pairs}.values()
        ),
        "check": answer_of(pairs, passed_over),
        "check_options": options,
    }
    return replace(collected, matrix=collected.matrix.model_copy(update=judged))


def _rerun(
    settled: Settled,
    reader: Release,
    everyone: Sequence[Settled],
    options: CheckOptions,
    session: Session,
) -> str:
    """Inputs that are meant for other models would be refused alone, so those models come along."""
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
    words += backend_arguments(session.environments.backend_name, [reader, settled.baseline])
    return shlex.join(["tfmatrix", "check", *words, "--no-cache"])
