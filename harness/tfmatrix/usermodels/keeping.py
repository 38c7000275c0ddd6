"""Copy out the converted files that a check has proven, for `check --keep`."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tfmatrix.files import digest, shown
from tfmatrix.judge.claims import SLOWER
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import CellRecord
from tfmatrix.results.answers import Reason
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.run.executor import Executor
from tfmatrix.runtimes.registry import TOOL_LINES
from tfmatrix.steps.registry import STEPS


def is_proven(cell: CellResult, step: StepResult, reasons: Sequence[Reason]) -> bool:
    """A file matches, and nothing leaves that in doubt. Another step's failure does not."""
    return (
        STEPS[step.step].is_a_conversion
        and step.outcome is Outcome.OK
        and not any(
            reason.cell in (None, cell.id) and reason.step in (None, step.step)
            for reason in reasons
            if reason.kind != SLOWER
        )
    )


def folder_for(cell: CellResult, step: str) -> Path:
    """Below the model and the signature, the runtime and the release that converted."""
    line = STEPS[step].line
    release = (cell.runtimes or {}).get(line.name) if line else None
    runtime = f"{line.name}-{release}" if line and release else step
    others = [f"{k}-{v}" for k, v in cell.asked.items() if k not in TOOL_LINES]
    last = "-".join([runtime, "from", cell.reader, *others])
    return Path(*map(_file_name, (cell.case, *map(str, cell.labels.values()), last)))


def _file_name(text: str) -> str:
    """Names come from the user's files, and two that differ must stay apart."""
    plain = re.sub(r"[^\w.+-]+", "_", text).strip(".")[:100]
    return plain if plain == text and text else f"{plain}-{digest(text)[:6]}"


def keep(
    cell: CellResult, record: CellRecord, reasons: Sequence[Reason], out: Path, executor: Executor
) -> CellResult:
    """The cell, in which each step whose file was copied says where to."""

    def kept(step: StepResult) -> StepResult:
        product = record.steps[step.step].products.get(step.step)
        if not (product and is_proven(cell, step, reasons)):
            return step
        folder = out / folder_for(cell, step.step)
        folder.mkdir(parents=True, exist_ok=True)
        for file in executor.jobs.folder(product).iterdir():
            shutil.copyfile(file, folder / file.name)
        return replace(step, kept=shown(folder))

    return replace(cell, steps=tuple(map(kept, cell.steps)))
