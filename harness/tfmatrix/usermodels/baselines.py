"""A signature with its baseline and its inputs, and the cells that are made of them."""

from dataclasses import dataclass, replace

from tfmatrix.model.case import Case, Requirements, Writer
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.project import Project
from tfmatrix.model.records import REFUSED, CellRecord, StepRecord
from tfmatrix.model.release import Release
from tfmatrix.model.versions import Span
from tfmatrix.results.stored import Reach
from tfmatrix.run.planner import make_cell
from tfmatrix.steps.registry import LOADERS
from tfmatrix.usermodels.candidates import Candidate
from tfmatrix.usermodels.entry_points import NO_INPUTS, EntryPoint, Inputs
from tfmatrix.usermodels.setups import LOCKED, Setup


@dataclass(frozen=True)
class Baseline:
    """A signature and a target, with a baseline and inputs that were tried, and the result."""

    entry_point: EntryPoint
    #: None for a search, which has many targets.
    reader: Release | None
    candidate: Candidate
    inputs: Inputs
    record: CellRecord
    #: As in `Cell`.
    together: tuple[Cell, ...] = ()
    #: Why each candidate before this one was passed over.
    passed_over: tuple[str, ...] = ()
    #: That of the target.
    setup: Setup = LOCKED

    @property
    def release(self) -> Release:
        return self.candidate.release

    def control(self, project: Project) -> Cell:
        """The cell that measures the baseline itself."""
        case = self.entry_point.case(self._usable, needs_on(self.entry_point, self.candidate))
        if self.reader == self.release and not self.is_no_move:  # or the two cells have one id
            case = labelled(case, side="baseline")
        cell = cell_of(self.entry_point, case, self.release, self.release, project)
        return replace(cell, together=self.together)

    def cell(self, project: Project, **labels: str) -> Cell:
        """The cell that compares the target with this baseline. `labels` tell it from others."""
        assert self.reader is not None
        own = needs_on(self.entry_point, self.candidate)
        case = self.entry_point.target_case(self._usable, self.reader, self.setup)
        if case.requires != own:
            span = Span(str(self.release), None, None)
            case = replace(case, written_by=Writer(span, own.extras, own.imports, own.variables))
        case = (
            labelled(case, **labels, **{"with": self.setup.trial})
            if labels or self.setup.trial
            else case
        )
        return cell_of(self.entry_point, case, self.release, self.reader, project)

    @property
    def is_no_move(self) -> bool:
        """Whether the target is the baseline, with the same packages."""
        if self.reader != self.release or self.entry_point.successor:
            return False
        needs = self.entry_point.needs(self.release, self.setup)
        same = needs_on(self.entry_point, self.candidate) == needs
        return same and not (self.setup.keras or self.setup.trial)

    @property
    def reach(self) -> Reach:
        """How far the inputs reach, or else why they do not run."""
        found = self.inputs.reach if self.runs else Reach(refusal=self.message)
        return replace(
            found, warm_up_error=self.entry_point.supplies.warm_up_error or found.warm_up_error
        )

    @property
    def uses_inputs(self) -> bool:
        """The user's inputs are always run. Ours are dropped if the baseline refuses them."""
        return self.runs or self.refused or self.inputs.source == "given"

    @property
    def refused(self) -> bool:
        """Whether the sandbox held the model back, as it would on any other baseline."""
        return any(REFUSED in step.notes for step in self._loaders)

    @property
    def unfit(self) -> str | None:
        """How the user's inputs contradict the signature, as they would on any other baseline."""
        steps = (step for step in self.record.steps.values() if "unfit_call" in step.notes)
        return next((step.message for step in steps if self.inputs.source == "given"), None)

    @property
    def _usable(self) -> Inputs:
        return self.inputs if self.uses_inputs else NO_INPUTS

    @property
    def _loaders(self) -> list[StepRecord]:
        return [step for name, step in self.record.steps.items() if name in LOADERS]

    @property
    def runs(self) -> bool:
        return any(map(has_run, self._loaders))

    @property
    def loads(self) -> bool:
        return any(map(_has_loaded, self._loaders))

    @property
    def measured(self) -> bool:
        return any(step.completed for step in self._loaders)

    @property
    def message(self) -> str:
        """What the loader that got furthest said."""
        return max(self._loaders, key=lambda s: (s.phase == "compare", _has_loaded(s))).message


def labelled(case: Case, **labels: str) -> Case:
    (variant,) = case.variants
    shown = {**variant.labels, **{key: text for key, text in labels.items() if text}}
    return replace(case, variants=(replace(variant, labels=shown),))


def needs_on(entry_point: EntryPoint, candidate: Candidate) -> Requirements:
    return entry_point.needs(candidate.release, candidate.setup, candidate.bare)


def cell_of(
    entry_point: EntryPoint, case: Case, baseline: Release, reader: Release, project: Project
) -> Cell:
    chain = baseline, None, reader
    return make_cell(
        project, case, case.variants[0], entry_point.selection.device, chain, case.steps
    )


def has_run(step: StepRecord) -> bool:
    return step.completed and step.phase == "compare"


def _has_loaded(step: StepRecord) -> bool:
    return step.completed and (step.phase in ("call", "compare") or step.outcome is Outcome.BLOCKED)
