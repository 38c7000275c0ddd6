"""Take measurements back from stored results, so that a run can resume where there is no cache."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from tfmatrix.model.isolation import Isolation
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.records import ENDING_NOTES, CellRecord, EnvironmentRecord, StepRecord
from tfmatrix.results.folder import Collected, matrix_file, own_file, read_matrix
from tfmatrix.results.identity import Identities
from tfmatrix.results.merge import with_machines
from tfmatrix.results.stored import CellResult, StepResult


class StoredRun:
    """Earlier results, from which a run can take the cells that have not changed."""

    def __init__(self, path: Path) -> None:
        self._folder, self._matrix = matrix_file(path).parent, read_matrix(path)
        self._environments = {
            name: EnvironmentRecord(name, env.name, env.backend, self._text(env.lock))
            for name, env in self._matrix.environments.items()
        }

    @property
    def cells(self) -> Sequence[CellResult]:
        return self._matrix.cells

    def why_unusable(self, backend: str, isolation: str, flags: Sequence[str] = ()) -> str | None:
        """Why none of the cells can be reused, whatever they are."""
        run = self._matrix.run
        if run is None or run.backend is None:
            return "the results do not say on which back end they were measured"
        if run.backend != backend:
            return f"they were measured on the {run.backend} back end"
        opened_alike = isolation == Isolation.NONE or (run.flags or ()) == tuple(flags)
        if run.isolation != isolation or not opened_alike:
            return f"their isolation was {' '.join([str(run.isolation), *(run.flags or ())])}"
        return None

    def records(self, plan: Sequence[Cell], identities: Identities) -> dict[str, CellRecord]:
        """The records of the cells that are unchanged and were measured whole."""
        stored, found = {cell.id: cell for cell in self._matrix.cells}, {}
        for cell in plan:
            old = stored.get(cell.id)
            if old is None or old.digest is None or old.digest != identities.of_cell(cell):
                continue
            steps = {
                step.step: self._record(step, old, cell)
                for step in old.steps
                if cell.steps.get(step.step) == (step.source or "save")
                and step.outcome not in (Outcome.BROKEN, Outcome.UNAVAILABLE)
            }
            # What is `unsupported` is decided before anything runs, by code that may have changed.
            if steps.keys() == cell.steps.keys() and any(s.environments for s in steps.values()):
                shared, versions = "shared" in old.notes, old.versions or {}
                found[cell.id] = CellRecord(steps, old.reference, shared=shared, versions=versions)
        return found

    def with_origins(self, collected: Collected, alone: bool = False) -> Collected:
        """Add what is known of the environments and machines that the kept cells came from.

        With `alone`, this machine has measured none of the cells.
        """
        old, run = self._matrix, collected.matrix.run
        assert run and old.run
        environments = {
            name: old.environments.get(name, env).model_copy(update={"lock": env.lock})
            for name, env in collected.matrix.environments.items()
        }
        run = with_machines(run, [old.run] if alone else [old.run, run])
        return collected.amended(environments=environments, run=run)

    def _record(self, step: StepResult, old: CellResult, cell: Cell) -> StepRecord:
        measured, used = old.measured, (old.runtimes or {}).items()
        names = [name for name in step.environments or () if name in self._environments]
        return StepRecord(
            step.outcome,
            phase=step.phase,
            message=step.message or "",
            signal=step.signal,
            seconds=step.seconds or 0.0,
            peak_memory=step.peak_memory or 0,
            log=self._text(step.log),
            environments=tuple(self._environments[name] for name in names),
            counts=step.counts or {},
            outputs=step.outputs or {},
            notes=tuple(note for note in step.notes or () if note in ENDING_NOTES),
            computed_on=step.computed_on,
            converted=step.converted,
            cached=True,
            measured=datetime.fromisoformat(measured).timestamp() if measured else None,
            inherited="inherited" in (step.notes or ()),
            unreadable=bool(step.unreadable),
            fallback={name: release for name, release in used if name not in cell.runtimes},
        )

    def _text(self, name: str | None) -> str:
        file = own_file(self._folder, name) if name else None
        return file.read_text("utf-8", "replace") if file else ""
