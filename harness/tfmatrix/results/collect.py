"""Judge a plan's records, and put them into the stored form."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tfmatrix.errors import Exit
from tfmatrix.files import digest
from tfmatrix.model.case import Expectation
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.plan import Cell
from tfmatrix.model.records import CellRecord, EnvironmentRecord, StepRecord
from tfmatrix.results.describe import (
    cell_name,
    describe_cases,
    describe_devices,
    release_argument,
    rerun_command,
)
from tfmatrix.results.identity import Identities
from tfmatrix.results.stored import (
    CellResult,
    EnvironmentInfo,
    Matrix,
    RunInfo,
    StepResult,
    moment,
)
from tfmatrix.results.verdicts import cell_verdict, judge, paired_toolchain, runtimes_used
from tfmatrix.steps.registry import STEPS

MISSING = StepRecord(Outcome.BROKEN, message="not measured: the run was interrupted")


@dataclass(frozen=True)
class Collected:
    """Results that are ready to be written."""

    matrix: Matrix
    #: The logs and locks that the matrix points to, by path below the results folder.
    files: dict[str, str] = field(default_factory=dict)

    def amended(self, **keys: object) -> Collected:
        return Collected(self.matrix.model_copy(update=keys), self.files)


def collect(
    plan: Sequence[Cell],
    records: Mapping[str, CellRecord],
    run: RunInfo | None,
    backend: str,
    identities: Identities,
) -> Collected:
    collector = _Collector(backend, (run and run.flags) or (), identities)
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


def exit_code(cells: Sequence[CellResult]) -> Exit:
    verdict = Verdict.first_of(cell.verdict for cell in cells)
    if verdict.surprising:
        return Exit.SURPRISE
    return Exit.FAULT if verdict in (Verdict.UNRESOLVED, Verdict.SKIPPED) else Exit.OK


def locked_packages(lock: str) -> dict[str, str]:
    return dict(re.findall(r"^([\w.-]+)==([^\s;]+)", lock, re.MULTILINE))


class _Collector:
    def __init__(self, backend: str, flags: Sequence[str], identities: Identities) -> None:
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
        names = cell_name(cell)
        names["runtimes"] = runtimes_used(cell, measured.values()) or None
        return CellResult(
            **names,
            toolchain=paired_toolchain(cell),
            verdict=cell_verdict(steps),
            notes=tuple(dict.fromkeys(notes)),
            reference=record.reference if record else None,
            digest=self._identities.of_cell(cell),
            measured=moment(when) if record and (when := record.measured) else None,
            steps=steps,
            rerun=rerun_command(cell, self._backend, self._flags),
        )

    def _step(self, cell: Cell, name: str, record: StepRecord) -> StepResult:
        judgement = judge(cell, name, record)
        expectation, ran = judgement.expectation, bool(record.environments)
        return StepResult(
            step=name,
            outcome=record.outcome,
            verdict=judgement.verdict,
            source="resave" if cell.steps[name] == "resave" else None,
            phase=None if record.outcome is Outcome.OK else record.phase,
            message=record.message or None,
            signal=record.signal,
            drift=record.drift,
            outputs=dict(record.outputs) or None,
            across=dict(record.across) or None,
            counts=dict(record.counts) or None,
            notes=judgement.notes or None,
            unreadable=record.unreadable or None,
            expected=_describe(expectation) if expectation else None,
            reason=(expectation.reason or None) if expectation else None,
            computed_on=record.computed_on if cell.device.gpu or STEPS[name].runtime else None,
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
                packages=locked_packages(env.lock),
            )
        return env.id


def _describe(expectation: Expectation) -> str:
    phase = f" in {expectation.phase}" if expectation.phase else ""
    texts = " or ".join(f"'{message}'" for message in expectation.messages)
    outputs = f" of {', '.join(expectation.outputs)}" if expectation.outputs else ""
    most = "" if expectation.max_drift is None else f" up to a drift of {expectation.max_drift:g}"
    return f"{expectation.outcome}{outputs}{phase}{most}" + (f" with {texts}" if texts else "")
