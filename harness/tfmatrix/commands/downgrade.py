"""The job of `downgrade`: rewrite a model, and prove that an older release gives its answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfmatrix.files import move_whole, refuse_if_used
from tfmatrix.formats.discovery import find_saved_model, refuse_inside
from tfmatrix.formats.savedmodel.rewrite import rewrite
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.release import Release
from tfmatrix.results.answers import Answer
from tfmatrix.results.inspection import Blocker
from tfmatrix.run.executor import open_run
from tfmatrix.run.runner import Machine
from tfmatrix.steps.registry import STEPS
from tfmatrix.usermodels.baselines import Baseline
from tfmatrix.usermodels.entry_points import asked_steps
from tfmatrix.usermodels.finding import find_entry_points
from tfmatrix.usermodels.proving import Proof, prove
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.settling import announce, settle


@dataclass(frozen=True)
class Downgrade:
    """What came of rewriting a model for a release."""

    release: Release
    #: How many nodes of each kind were taken out.
    removed: Mapping[str, int]
    #: What the release lacks, and could not be taken out.
    left: Sequence[Blocker]
    #: None if no copy could be made.
    proof: Proof | None = None

    @property
    def proven(self) -> bool:
        return self.proof is not None and self.proof.answer.answer is Answer.SAFE


def downgrade(
    wanted: Selection, out: Path, project: Project, machine: Machine, progress: Progress
) -> Downgrade:
    """Rewrite a model and try the copy, which is written to `out` only if it is proven."""
    refuse_if_used(out)
    with open_run(project, replace(machine, must_confine=True), progress) as (planner, executor):
        model = find_saved_model(Path(wanted.paths[0]), executor.new_folder())
        refuse_inside(out, [model])
        asked = asked_steps(model, wanted.options)
        only = [name for name, step in STEPS.items() if step.promised or name in asked]
        selection = replace(wanted, only=only).on_its_device(project).with_a_day()
        entry_points = find_entry_points([model], selection, executor.new_folder)
        release, copy = planner.one_release(wanted.tf, "--to"), executor.new_folder() / "copy"
        assert release is not None
        result = Downgrade(release, *rewrite(model.path, copy, release.version))
        if not result.left:
            announce(entry_points, planner, executor)
            found = settle(entry_points, planner, executor, counted=True)
            proofs = prove(found, lambda one: _of_the_copy(one, copy, project), planner, executor)
            (proof,) = proofs.values()
            result = replace(result, proof=proof)
        if result.proven:
            move_whole(copy, out)
    return result


def _of_the_copy(one: Baseline, copy: Path, project: Project) -> Cell:
    """A label tells this cell from the original's, which may be on the same release."""
    cell = one.cell(project, model="copy")
    return replace(cell, case=replace(cell.case, model=copy))
