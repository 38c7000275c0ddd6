"""Judge a plan's records, and put them into the stored form."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from tfmatrix.files import digest
from tfmatrix.judge.expectations import Judgement, by_expectations, cell_verdict
from tfmatrix.model.case import Expectation
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.plan import Cell
from tfmatrix.model.records import CellRecord, EnvironmentRecord, StepRecord
from tfmatrix.results.base import moment
from tfmatrix.results.describe import (
    cell_name,
    describe_cases,
    describe_devices,
    release_argument,
    rerun_command,
)
from tfmatrix.results.folder import Collected
from tfmatrix.results.identity import Identities
from tfmatrix.results.stored import CellResult, EnvironmentInfo, Matrix, RunInfo, StepResult
from tfmatrix.steps.registry import STEPS, is_outdated

#: Gives a step its verdict.
Judge = Callable[[Cell, str, StepRecord], Judgement]
MISSING = StepRecord(Outcome.BROKEN, message="not measured: the run was interrupted")


def collect(
    plan: Sequence[Cell],
    records: Mapping[str, CellRecord],
    run: RunInfo | None,
    backend: str,
    identities: Identities,
    judge: Judge = by_expectations,
) -> Collected:
    collector = _Collector(backend, (run and run.flags) or (), identities, judge)
    cells = tuple(collector.cell(cell, records.get(cell.id)) for cell in plan)
    matrix = Matrix(
        run=run,
        cases=describe_cases(plan, identities),
        devices=describe_devices(plan),
        environments=collector.environments,
        own_builds={str(r): release_argument(r) for c in plan for r in c.releases if r.own} or None,
        cells=cells,
    )
    return Collected(matrix, collector.files)


class _Collector:
    def __init__(
        self, backend: str, flags: Sequence[str], identities: Identities, judge: Judge
    ) -> None:
        self._judge = judge
        self._backend, self._flags, self._identities = backend, flags, identities
        self.files: dict[str, str] = {}
        self.environments: dict[str, EnvironmentInfo] = {}

    def cell(self, cell: Cell, record: CellRecord | None) -> CellResult:
        measured = record.steps if record else {}
        steps = tuple(self._step(cell, name, measured.get(name, MISSING)) for name in cell.steps)
        notes = [note for step in steps for note in step.notes or ()]
        notes += ["existing_model"] if cell.existing_model else []
        notes += ["shared"] if record and record.shared else []
        notes += [] if record else ["missing"]
        notes += ["outdated"] if record and is_outdated(record.versions) else []
        names = cell_name(cell)
        for step in (step for step in measured.values() if step.fallback):
            names["runtimes"] = {**step.fallback, **(names["runtimes"] or {})}
        return CellResult(
            **names,
            verdict=cell_verdict(steps),
            notes=tuple(dict.fromkeys(notes)),
            reference=record.reference if record else None,
            digest=self._identities.of_cell(cell),
            versions=dict(record.versions) if record and record.versions else None,
            measured=moment(when) if record and (when := record.measured) else None,
            steps=steps,
            rerun=rerun_command(cell, self._backend, self._flags),
        )

    def _step(self, cell: Cell, name: str, record: StepRecord) -> StepResult:
        judgement = self._judge(cell, name, record)
        expectation, ran = judgement.expectation, bool(record.environments)
        known = expectation if judgement.verdict is Verdict.KNOWN else None
        return StepResult(
            step=name,
            outcome=record.outcome,
            verdict=judgement.verdict,
            source="resave" if cell.steps[name] == "resave" else None,
            phase=None if record.outcome is Outcome.OK else record.phase,
            message=record.message or None,
            failure=record.failure,
            signal=record.signal,
            drift=record.drift,
            outputs=dict(record.outputs) or None,
            across=dict(record.across) or None,
            counts=dict(record.counts) or None,
            notes=judgement.notes or None,
            unreadable=record.unreadable or None,
            expected=_describe(expectation) if expectation else None,
            reason=(expectation.reason or None) if expectation else None,
            kind=known.kind if known else None,
            cause=(known.cause or None) if known else None,
            computed_on=record.computed_on if cell.device.gpu or STEPS[name].line else None,
            converted=record.converted,
            seconds=round(record.seconds, 3) if ran else None,
            peak_memory=record.peak_memory or None,
            cached=record.cached or None,
            environments=tuple(map(self._environment, record.environments)) or None,
            log=self._file("logs", f"{cell.id}-{name}", record.log, ".log"),
        )

    def _file(self, folder: str, name: str, content: str, suffix: str) -> str | None:
        """Keep a text under a name that has its digest, so that a later run never overwrites it."""
        if not content:
            return None
        slug = re.sub(r"[^A-Za-z0-9.+]+", "-", name)[-120:].strip("-.")
        path = f"{folder}/{slug}-{digest(content)[:8]}{suffix}"
        self.files[path] = content
        return path

    def _environment(self, env: EnvironmentRecord) -> str:
        if env.id not in self.environments:
            self.environments[env.id] = EnvironmentInfo(
                name=env.name,
                backend=env.backend,
                isolation=env.isolation,
                python=env.facts.get("python"),
                protobuf=env.facts.get("protobuf"),
                image=env.image,
                lock=self._file("locks", env.name, env.lock, ".txt"),
                packages=env.packages,
            )
        return env.id


def _describe(expectation: Expectation) -> str:
    phase = f" in {expectation.phase}" if expectation.phase else ""
    texts = " or ".join(f"'{message}'" for message in expectation.messages)
    outputs = f" of {', '.join(expectation.outputs)}" if expectation.outputs else ""
    most = "" if expectation.max_drift is None else f" up to a drift of {expectation.max_drift:g}"
    return f"{expectation.outcome}{outputs}{phase}{most}" + (f" with {texts}" if texts else "")
