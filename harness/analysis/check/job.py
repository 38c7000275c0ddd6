"""The job of `check`."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.analysis.check.baselines import Settled, plan_of, settle
from harness.analysis.check.given import GivenCall, read_inputs
from harness.analysis.check.grading import regrade
from harness.analysis.check.targets import Target, targets_of
from harness.analysis.savedmodel.finding import Model
from harness.errors import BadInput, Problem
from harness.files import shown
from harness.model.case import Requirements
from harness.model.release import Release
from harness.results.collect import Collected
from harness.results.describe import release_argument
from harness.run.session import Session


@dataclass(frozen=True)
class Options:
    inputs: Path | None = None
    steps: Sequence[str] = ()
    tolerance: float | None = None
    requires: Requirements = field(default_factory=Requirements)


def find_targets(models: Sequence[Model], options: Options, session: Session) -> list[Target]:
    given: list[GivenCall] = read_inputs(options.inputs) if options.inputs else []
    targets = [
        t for model in models for t in targets_of(model, given, options.requires, session.progress)
    ]
    used = {i for target in targets for i in target.given}
    for number, call in enumerate(given, 1):
        if number - 1 not in used:
            assert options.inputs is not None
            names = sorted({*call.inputs, *call.outputs})
            raise BadInput(
                Problem(
                    f"call {number}, with {names}, fits no signature",
                    "`tfmatrix inspect MODEL` lists each signature's inputs and outputs.",
                    shown(options.inputs),
                )
            )
    return targets


def check(
    targets: Sequence[Target],
    baseline: Release | None,
    readers: Sequence[Release],
    options: Options,
    session: Session,
) -> Collected:
    return compare(settle(targets, baseline, readers, session), readers, options, session)


def compare(
    found: Sequence[Settled], readers: Sequence[Release], options: Options, session: Session
) -> Collected:
    """Each signature on each reader, and on its baseline, by which they are graded."""
    shown_cells, controls = [], []
    for settled in found:
        calls = (
            settled.inputs.calls if settled.inputs and (settled.runs or _users_own(settled)) else ()
        )
        case = settled.target.case(calls, options.steps, options.tolerance)
        (control,) = plan_of(case, settled.baseline, [settled.baseline], session)
        for cell in plan_of(case, settled.baseline, readers, session):
            shown_cells.append((settled, cell))
            controls.append(control)
    plan = [cell for _, cell in shown_cells]
    session.execute(list({cell.id: cell for cell in (*controls, *plan)}.values()))
    collected = session.collect(plan)
    graded = tuple(
        regrade(result, control, settled, _rerun(settled, cell.reader, options))
        for (settled, cell), result, control in zip(
            shown_cells, collected.matrix.cells, session.collect(controls).matrix.cells, strict=True
        )
    )
    return replace(collected, matrix=collected.matrix.model_copy(update={"cells": graded}))


def _users_own(settled: Settled) -> bool:
    """The user's own inputs are run wherever they fail, so that each cell shows how."""
    return settled.inputs is not None and settled.inputs.source == "given"


def _rerun(settled: Settled, reader: Release, options: Options) -> str:
    words = ["tfmatrix", "check", os.path.relpath(settled.target.model.source)]
    words += ["--tf", release_argument(reader), "--baseline", release_argument(settled.baseline)]
    if options.inputs and _users_own(settled):
        words += ["--inputs", os.path.relpath(options.inputs)]
    if options.steps:
        words += ["--steps", ",".join(options.steps)]
    if options.tolerance is not None:
        words += ["--tolerance", str(options.tolerance)]
    for flag, names in (
        ("--with", options.requires.extras.packages),
        ("--import", options.requires.imports),
    ):
        words += [word for name in names for word in (flag, name)]
    return shlex.join([*words, "--no-cache"])
