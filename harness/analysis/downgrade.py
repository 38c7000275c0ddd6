"""Prove that a rewritten model gives, on the older release, what the original gave."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.analysis.check.baselines import Settled
from harness.analysis.check.judge import LOADERS
from harness.model.case import variant_name
from harness.model.outcomes import Outcome
from harness.model.release import Release
from harness.run.attempt import Attempt
from harness.run.session import Session
from harness.run.steps import STEP_FUNCTIONS

_LOADER_NAMES = {"load": "Python loader", "session": "graph loader"}


@dataclass(frozen=True)
class Proof:
    subject: str
    outcome: Outcome
    detail: str


def prove(found: Sequence[Settled], copy: Path, release: Release, session: Session) -> list[Proof]:
    """For each signature, through each loader that runs the original on its baseline."""
    proofs = []
    for settled in found:
        name = variant_name(settled.target.model.name, settled.target.labels)
        if settled.unchecked:
            proofs.append(Proof(name, Outcome.BLOCKED, f"not checked: {settled.unchecked[1]}"))
            continue
        calls = Attempt(
            settled.cell(settled.baseline, (), session), session.runner, STEP_FUNCTIONS, 0
        ).calls()
        cell = settled.cell(release, (), session)
        cell = replace(cell, case=replace(cell.case, model=copy))
        attempt = Attempt(cell, session.runner, STEP_FUNCTIONS, 0, calls)
        for loader in LOADERS:
            if settled.record.steps[loader].outcome in (Outcome.OK, Outcome.MISMATCH):
                record = attempt.step(loader)
                same = f"the same answers as on {settled.baseline} (drift {record.drift or 0:.2g})"
                detail = (
                    same if record.outcome is Outcome.OK else f"{record.outcome}: {record.message}"
                )
                proofs.append(Proof(f"{name}, {_LOADER_NAMES[loader]}", record.outcome, detail))
    return proofs
