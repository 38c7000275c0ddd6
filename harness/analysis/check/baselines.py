"""Find, for each model, a release that runs it and inputs that it accepts there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from packaging.version import InvalidVersion, Version

from harness.analysis.check.targets import LOADERS, Inputs, Target
from harness.model.case import Case
from harness.model.outcomes import Outcome
from harness.model.plan import Cell
from harness.model.records import CellRecord
from harness.model.release import Release
from harness.model.versions import branch
from harness.run.planner import Axes, plan_cells
from harness.run.session import Session

#: How many releases near the writer are tried, before the readers themselves.
NEAREST = 2


@dataclass(frozen=True)
class Settled:
    target: Target
    baseline: Release
    #: None if nothing ran, and then only loading can be compared.
    inputs: Inputs | None
    record: CellRecord

    def _any(self, *outcomes: Outcome) -> bool:
        return any(self.record.steps[name].outcome in outcomes for name in LOADERS)

    @property
    def runs(self) -> bool:
        return self.inputs is not None and self._any(Outcome.OK, Outcome.MISMATCH)

    @property
    def loads(self) -> bool:
        steps = self.record.steps.values()
        return any(s.outcome is Outcome.OK or s.phase in ("call", "compare") for s in steps)

    @property
    def measured(self) -> bool:
        return any(step.outcome.measured for step in self.record.steps.values())

    @property
    def recorded(self) -> bool:
        return self.inputs is not None and any(call["outputs"] for call in self.inputs.calls)

    @property
    def constant(self) -> bool:
        """Different inputs got one answer, which would match whatever became of the weights."""
        calls = self.inputs.calls if self.inputs else ()
        differ = any(call["inputs"] != calls[0]["inputs"] for call in calls)
        return self.record.constant and differ and not self.recorded

    @property
    def why_not_checked(self) -> str | None:
        failures = [s for s in self.record.steps.values() if s.outcome is not Outcome.OK]
        furthest = max(failures, key=lambda s: s.phase in ("call", "compare"), default=None)
        said = furthest.message if furthest else ""
        if not self.measured:
            return f"the baseline {self.baseline} could not be used: {said}"
        if not self.loads:
            return f"it does not load on the baseline {self.baseline}: {said}"
        if not self.target.signature:
            return "it has no signature to call"
        if not self.runs:
            return f"no input that was tried runs on the baseline {self.baseline}: {said}"
        if self.constant:
            return "its outputs do not depend on the inputs"
        if not self.recorded and not self._any(Outcome.OK):
            return f"its answers differ from run to run on {self.baseline}: {said}"
        return None


@dataclass
class _Search:
    """One model's, since all its signatures share a baseline."""

    targets: list[Target]
    releases: list[Release]
    tried: list[list[Settled]] = field(default_factory=list)

    @property
    def done(self) -> bool:
        if not self.releases:
            return True
        if not self.tried:
            return False
        last = self.tried[-1]
        # If its own writer loads it and no input runs, the inputs are at fault, not the release.
        hopeless = _wrote(last[0]) or not any(target.signature for target in self.targets)
        return any(one.runs or (one.loads and hopeless) for one in last)

    @property
    def best(self) -> list[Settled]:
        return max(self.tried, key=lambda all_: max((s.runs, s.loads, s.measured) for s in all_))


def plan_of(
    case: Case, baseline: Release, readers: Sequence[Release], session: Session
) -> list[Cell]:
    return plan_cells(
        session.project, [case], Axes(readers, [session.project.devices["cpu"]], [baseline])
    )


def settle(
    targets: Sequence[Target],
    baseline: Release | None,
    readers: Sequence[Release],
    session: Session,
) -> list[Settled]:
    searches: dict[str, _Search] = {}
    for target in targets:
        if target.model.name not in searches:
            releases = [baseline] if baseline else _near(target.written_by, readers, session)
            searches[target.model.name] = _Search([], releases)
        searches[target.model.name].targets.append(target)
    while open_ := [search for search in searches.values() if not search.done]:
        chosen = [search.releases.pop(0) for search in open_]
        pairs = [(t, release) for s, release in zip(open_, chosen, strict=True) for t in s.targets]
        found = iter(_try_inputs(pairs, session))
        for search in open_:
            search.tried.append([next(found) for _ in search.targets])
    return [settled for search in searches.values() for settled in search.best]


def _try_inputs(pairs: Sequence[tuple[Target, Release]], session: Session) -> list[Settled]:
    best: dict[int, Settled] = {}
    waiting, turn = list(range(len(pairs))), 0
    while waiting:
        trials = []
        for i in waiting:
            target, release = pairs[i]
            inputs = target.candidates[turn] if target.candidates else None
            case = target.case(inputs.calls if inputs else ())
            trials.append((i, inputs, plan_of(case, release, [release], session)[0]))
        session.execute([cell for *_, cell in trials])
        waiting, turn = [], turn + 1
        for i, inputs, cell in trials:
            trial = Settled(*pairs[i], inputs, session.record(cell))
            if i not in best or _merit(trial) > _merit(best[i]):
                best[i] = trial
            more = turn < len(trial.target.candidates)
            # A call that does not fit is `broken`; the next candidate may.
            unfit = inputs is not None and inputs.source == "warm_up"
            if more and (trial.loads or unfit) and (not trial.runs or trial.constant):
                waiting.append(i)
    return [best[i] for i in range(len(pairs))]


def _merit(settled: Settled) -> tuple[bool, ...]:
    return settled.runs and not settled.constant, settled.runs, settled.measured


def _writer(written_by: str | None) -> Version | None:
    try:
        return Version(written_by or "")
    except InvalidVersion:
        return None


def _wrote(settled: Settled) -> bool:
    writer = _writer(settled.target.written_by)
    return writer is not None and branch(writer) == branch(settled.baseline.version)


def _near(written_by: str | None, readers: Sequence[Release], session: Session) -> list[Release]:
    """The writer, then the minors after it (which are promised to load it), then the readers."""
    writer = _writer(written_by)
    if writer is None:
        return list(readers)
    published = [r for r in session.environments.catalogue.releases(False) if not r.yanked]
    exact = [r for r in published if r.version == writer]
    newest = {branch(r.version): r for r in published if not r.version.is_prerelease}
    later = [release for line, release in newest.items() if line >= branch(writer)]
    near = [*exact, *later][:NEAREST] or list(newest.values())[-1:]
    return list(dict.fromkeys([*near, *(r for r in readers if r.version >= writer)]))
