"""The job of `downgrade`: rewrite a model, and prove that an older release gives its answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfmatrix.files import move_whole, refuse_if_used
from tfmatrix.formats.discovery import find_saved_model, refuse_inside
from tfmatrix.formats.savedmodel.rewrite import rewrite
from tfmatrix.model.case import variant_name
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.release import Release
from tfmatrix.results.inspection import Blocker
from tfmatrix.run.executor import open_run
from tfmatrix.run.runner import Machine
from tfmatrix.steps.attempt import Attempt
from tfmatrix.steps.jobs import Jobs
from tfmatrix.steps.registry import LOADERS, STEPS
from tfmatrix.usermodels.baselines import Baseline, settle
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.targets import find_targets


@dataclass(frozen=True)
class Downgrade:
    """What came of rewriting a model for a release."""

    release: Release
    #: How many nodes of each kind were taken out.
    removed: Mapping[str, int]
    #: What the release lacks, and could not be taken out.
    left: Sequence[Blocker]
    #: The outcome of each signature under each loader, and a line that describes it.
    proofs: Sequence[tuple[Outcome, str]] = ()

    @property
    def proven(self) -> bool:
        return {outcome for outcome, _ in self.proofs} == {Outcome.OK}


def downgrade(
    wanted: Selection, out: Path, project: Project, machine: Machine, progress: Progress
) -> Downgrade:
    """Rewrite a model and try the copy, which is written to `out` only if it is proven."""
    refuse_if_used(out)
    with open_run(project, machine, progress) as (planner, executor):
        model = find_saved_model(Path(wanted.paths[0]), executor.new_folder())
        refuse_inside(out, [model])
        targets = find_targets([model], wanted, progress)
        release, copy = planner.one_release(wanted.tf, "--to"), executor.new_folder() / "copy"
        assert release is not None
        result = Downgrade(release, *rewrite(model.path, copy, release.version))
        if not result.left:
            found = settle(targets, planner, executor)
            proofs = _prove(found, copy, release, project, executor.jobs)
            result = replace(result, proofs=list(proofs))
        if result.proven:
            move_whole(copy, out)
    return result


def _prove(
    found: Sequence[Baseline], copy: Path, release: Release, project: Project, jobs: Jobs
) -> Iterator[tuple[Outcome, str]]:
    """Try each signature through each loader that runs the original on its baseline."""
    for settled in found:
        name = variant_name(settled.target.model.name, settled.target.labels)
        if settled.unchecked:
            yield Outcome.BLOCKED, f"{name}: not checked: {settled.unchecked[1]}"
            continue
        calls = Attempt(settled.cell(settled.baseline, project), jobs).calls()
        cell = settled.cell(release, project)
        attempt = Attempt(replace(cell, case=replace(cell.case, model=copy)), jobs, calls=calls)
        for loader, original in settled.record.steps.items():
            if STEPS[loader].promised and original.outcome in (Outcome.OK, Outcome.MISMATCH):
                record = attempt.step(loader)
                detail = (
                    f"the same answers as on {settled.baseline} (drift {record.drift or 0:.2g})"
                )
                if record.outcome is not Outcome.OK:
                    detail = f"{record.outcome}: {record.message}"
                yield record.outcome, f"{name}, {LOADERS[loader]} loader: {detail}"
