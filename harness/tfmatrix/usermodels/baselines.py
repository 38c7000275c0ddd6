"""Find, for each model, a release that runs it and inputs that it accepts there."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from packaging.version import Version

from tfmatrix.errors import BadInput, Problem
from tfmatrix.judge.steps import Unchecked
from tfmatrix.model.case import Case, Writer, variant_name
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.project import Project
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.model.release import Release
from tfmatrix.model.versions import Span, branch, parse_terms
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner, make_cell
from tfmatrix.steps.registry import LOADERS
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.targets import Calls, Inputs, Target
from tfmatrix.worker.messages import Compared

#: How many releases near the writer are tried, before the readers themselves.
NEAREST = 2


@dataclass(frozen=True)
class Baseline:
    """A signature, with the baseline and the inputs that were tried on it and how that went."""

    target: Target
    baseline: Release
    #: None if nothing ran, and then only loading can be compared.
    inputs: Inputs | None
    record: CellRecord
    #: The baseline ran without the packages and imports that the user asked for.
    bare: bool = False

    def cell(self, reader: Release, project: Project, keras_2: bool = False) -> Cell:
        """The cell that compares a reader with this baseline. The user's inputs are always run."""
        usable = self.inputs and (self.runs or self.inputs.source == "given")
        calls: Calls = self.inputs.calls if self.inputs and usable else ()
        own = self.target.needs(self.baseline, self.bare)
        needs = own if reader == self.baseline else self.target.needs(reader, keras_2=keras_2)
        case = self.target.case(calls, needs)
        if needs != own:
            span = Span(str(self.baseline), None, None)
            case = replace(case, written_by=Writer(span, own.extras, own.imports, own.variables))
        return _cell(case, self.baseline, reader, project)

    @property
    def assumed(self) -> bool:
        """Whether nothing says that this is the release to compare with."""
        return not (self.target.model.outline.written_by or self.target.selection.baseline)

    @property
    def _loaders(self) -> list[StepRecord]:
        return [step for name, step in self.record.steps.items() if name in LOADERS]

    @property
    def runs(self) -> bool:
        return self.inputs is not None and any(
            step.completed and (step.outputs or step.outcome is Outcome.OK)
            for step in self._loaders
        )

    @property
    def loads(self) -> bool:
        return any(step.completed and step.phase in ("call", "compare") for step in self._loaders)

    @property
    def measured(self) -> bool:
        return any(step.completed for step in self._loaders)

    @property
    def proves(self) -> bool:
        """Whether it gave an answer that is worth comparing."""
        telling = (Compared.MATCHES, Compared.DIFFERS)
        return any(o.result in telling for step in self._loaders for o in step.outputs.values())

    @property
    def unchecked(self) -> tuple[Unchecked, str] | None:
        furthest = max(
            self._loaders, key=lambda s: (bool(s.outputs), s.phase in ("call", "compare"))
        )
        said, baseline = furthest.message, f"the baseline {self.baseline}"
        outputs = [output for step in self._loaders for output in step.outputs.values()]
        if not self.measured:
            return Unchecked.NO_BASELINE, f"{baseline} could not be used: {said}"
        if not self.loads:
            return Unchecked.DOES_NOT_LOAD, f"it does not load on {baseline}: {said}"
        if not self.target.signature:
            return Unchecked.NO_SIGNATURE, "it has no signature to call"
        if not self.runs:
            return Unchecked.NO_INPUTS, f"no input that was tried runs on {baseline}: {said}"
        if not self.proves:
            random = all(output.result is Compared.RANDOM for output in outputs)
            return Unchecked.RANDOM if random else Unchecked.PROVES_NOTHING, said
        steady = any(step.outcome is Outcome.OK for step in self._loaders)
        if not steady and any(o.result is Compared.DIFFERS and not o.stated for o in outputs):
            return Unchecked.UNSTABLE, f"its answers differ from run to run on {baseline}: {said}"
        return None


@dataclass
class _Search:
    """The search for one model's baseline, which all its signatures share."""

    targets: list[Target]
    #: Each release to try, and whether to leave out the user's packages there.
    releases: list[tuple[Release, bool]]
    tried: list[list[Baseline]] = field(default_factory=list)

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
    def best(self) -> list[Baseline]:
        return max(self.tried, key=lambda all_: max((s.runs, s.loads, s.measured) for s in all_))


def _cell(case: Case, baseline: Release, reader: Release, project: Project) -> Cell:
    chain = baseline, None, reader
    return make_cell(project, case, case.variants[0], project.devices["cpu"], chain, case.steps)


def settle(targets: Sequence[Target], planner: Planner, executor: Executor) -> list[Baseline]:
    searches: dict[str, _Search] = {}
    for target in targets:
        if target.model.name not in searches:
            named = planner.one_release(target.selection.baseline, "--baseline")
            # A package that is meant for the new release may not exist, or import, on an old one.
            ways = [
                (release, bare)
                for release in ([named] if named else _near(target, planner))
                for bare in (False, True)
                if not bare or target.needs(release) != target.needs(release, bare)
            ]
            searches[target.model.name] = _Search([], ways)
        searches[target.model.name].targets.append(target)
    while open_ := [search for search in searches.values() if not search.done]:
        chosen = [search.releases.pop(0) for search in open_]
        pairs = [(t, *choice) for s, choice in zip(open_, chosen, strict=True) for t in s.targets]
        found = iter(_try_inputs(pairs, planner.project, executor))
        for search in open_:
            search.tried.append([next(found) for _ in search.targets])
    return [settled for search in searches.values() for settled in search.best]


def _try_inputs(
    pairs: Sequence[tuple[Target, Release, bool]], project: Project, executor: Executor
) -> list[Baseline]:
    best: dict[int, Baseline] = {}
    waiting, turn = list(range(len(pairs))), 0
    while waiting:
        trials = []
        for i in waiting:
            target, release, bare = pairs[i]
            inputs = target.candidates[turn] if target.candidates else None
            case = target.case(
                inputs.calls if inputs else (), target.needs(release, bare), loaders_only=True
            )
            trials.append((i, inputs, _cell(case, release, release, project)))
        records = executor.execute_all([cell for *_, cell in trials])
        waiting, turn = [], turn + 1
        for i, inputs, cell in trials:
            target, release, bare = pairs[i]
            trial = Baseline(target, release, inputs, records[cell.id], bare)
            _refuse_unfit(trial)
            if i not in best or _merit(trial) > _merit(best[i]):
                best[i] = trial
            more = turn < len(trial.target.candidates)
            unfit = any("unfit_call" in step.notes for step in trial.record.steps.values())
            if more and (trial.loads or unfit) and not trial.proves:
                waiting.append(i)
    return [best[i] for i in range(len(pairs))]


def _merit(settled: Baseline) -> tuple[bool, ...]:
    return settled.proves, settled.runs, settled.measured


def _refuse_unfit(trial: Baseline) -> None:
    """Stop if the user's inputs contradict the signature, which is no finding about a release."""
    for step in trial.record.steps.values():
        if "unfit_call" in step.notes and trial.inputs and trial.inputs.source == "given":
            name = variant_name(trial.target.model.name, trial.target.labels)
            hint = "`tfmatrix inspect MODEL` lists each signature's inputs and outputs."
            raise BadInput(Problem(f"the inputs do not fit {name}: {step.message}", hint))


def _writer(target: Target) -> Version:
    return Version(target.model.outline.written_by or target.model.outline.likely_writer)


def _wrote(settled: Baseline) -> bool:
    return branch(_writer(settled.target)) == branch(settled.baseline.version)


def readers_of(selection: Selection, planner: Planner) -> list[Release]:
    return planner.resolve(selection.tf or parse_terms(["latest"]))


def _near(target: Target, planner: Planner) -> list[Release]:
    """The baselines to try: the writer, the next minors, and then the readers."""
    writer, known = _writer(target), target.model.outline.written_by is not None
    published = [r for r in planner.published() if not r.yanked]
    exact = [r for r in published if known and r.version == writer]
    newest = {branch(r.version): r for r in published if not r.version.is_prerelease}
    later = [release for line, release in newest.items() if line >= branch(writer)]
    near = [*exact, *later][:NEAREST] or list(newest.values())[-1:]
    readers = readers_of(target.selection, planner)
    return list(dict.fromkeys([*near, *(r for r in readers if r.version >= writer or not known)]))
