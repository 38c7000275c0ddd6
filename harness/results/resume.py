"""Take measurements back from stored results, so that a run can go on where there is no cache."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from harness.model.outcomes import Outcome
from harness.model.plan import Cell
from harness.model.records import ENDING_NOTES, CellRecord, EnvironmentRecord, StepRecord
from harness.results.collect import Collected
from harness.results.folder import matrix_file, own_file, read_matrix
from harness.results.identity import Identities
from harness.results.merge import joined
from harness.results.stored import StepResult


class Earlier:
    def __init__(self, path: Path) -> None:
        self._folder, self._matrix = matrix_file(path).parent, read_matrix(path)
        self._environments = {
            name: EnvironmentRecord(name, env.name, env.backend, self._text(env.lock))
            for name, env in self._matrix.environments.items()
        }

    def why_unusable(self, rules: str, backend: str) -> str | None:
        """Why none of the cells can stand, whatever they are."""
        run = self._matrix.run
        if run is None or run.rules != rules:
            return "another version of tfmatrix measured them, by other rules"
        return (
            f"they were measured on the {run.backend} back end" if run.backend != backend else None
        )

    def records(self, plan: Sequence[Cell], identities: Identities) -> dict[str, CellRecord]:
        """For the cells that are unchanged and were measured whole. Verdicts are not taken."""
        stored, found = {cell.id: cell for cell in self._matrix.cells}, {}
        for cell in plan:
            old = stored.get(cell.id)
            if old is None or old.digest is None or old.digest != identities.of_cell(cell):
                continue
            steps = {
                step.step: self._record(step)
                for step in old.steps
                if cell.steps.get(step.step) == (step.source or "save")
                and step.outcome not in (Outcome.BROKEN, Outcome.UNAVAILABLE)
            }
            # What is `unsupported` is decided before anything runs, by rules that may have changed.
            if steps.keys() == cell.steps.keys() and any(s.environments for s in steps.values()):
                found[cell.id] = CellRecord(steps, old.reference)
        return found

    def credit(self, collected: Collected) -> None:
        """Say which environments and machines the cells that were taken back came from."""
        matrix, old = collected.matrix, self._matrix
        for name, env in matrix.environments.items():
            if name in old.environments:
                matrix.environments[name] = old.environments[name].model_copy(
                    update={"lock": env.lock}
                )
        if matrix.run and old.run:
            cpu, gpu = joined([matrix.run.cpu, old.run.cpu]), joined([matrix.run.gpu, old.run.gpu])
            run = matrix.run.model_copy(update={"cpu": cpu, "gpu": gpu or None})
            collected.matrix = matrix.model_copy(update={"run": run})

    def _record(self, step: StepResult) -> StepRecord:
        names = [name for name in step.environments or () if name in self._environments]
        return StepRecord(
            step.outcome,
            step.phase,
            step.message or "",
            step.signal,
            step.drift,
            step.seconds or 0.0,
            step.peak_memory or 0,
            self._text(step.log),
            tuple(self._environments[name] for name in names),
            step.counts or {},
            data={
                "computed_on": step.computed_on,
                "outputs": {key: asdict(output) for key, output in (step.outputs or {}).items()},
                **{note: True for note in step.notes or () if note in ENDING_NOTES},
            },
            cached=True,
            inherited="inherited" in (step.notes or ()),
            unreadable=bool(step.unreadable),
        )

    def _text(self, name: str | None) -> str:
        file = own_file(self._folder, name) if name else None
        return file.read_text("utf-8", "replace") if file else ""
