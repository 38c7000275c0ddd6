"""The format of `plan.json`: every cell of a run, at exact releases, and the shard that has it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import FailFast, Field

from tfmatrix.files import FORMAT, digest
from tfmatrix.model.plan import Cell
from tfmatrix.results.base import Stored
from tfmatrix.results.describe import (
    cell_name,
    describe_cases,
    describe_devices,
    release_argument,
    rerun_command,
)
from tfmatrix.results.folder import dump, read_stored, write_keeping
from tfmatrix.results.identity import Identities
from tfmatrix.results.stored import CaseInfo, CellName, DeviceInfo
from tfmatrix.results.upgrade import upgrade_plan

PLAN = "plan.json"
#: The results folder, beside a plan, of the cells that are reused from an earlier run.
REUSED = "standing"
REUSED_SHARD = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class PlannedCell(CellName):
    """A cell that is yet to be measured, and the shard that has it."""

    steps: tuple[str, ...]
    rerun: str
    digest: str | None = None
    #: How often each step runs, if that is more than once.
    repeats: int | None = None
    shard: int


class Plan(Stored):
    """A run whose cells and releases are fixed, so that many machines can share it."""

    format: int = FORMAT
    #: Equal for plans that measure the same things in the same shards, on any machine.
    id: str
    shards: Annotated[int, Field(ge=1)]
    backend: str
    #: What to type for each release: its version, or where a build of one's own is.
    releases: dict[str, str]
    cases: dict[str, CaseInfo]
    devices: dict[str, DeviceInfo]
    cells: Annotated[tuple[PlannedCell, ...], FailFast()]


def freeze(
    cells: Sequence[Cell],
    assigned: Sequence[int],
    shards: int,
    backend: str,
    identities: Identities,
) -> Plan:
    """Make a plan of these cells. `assigned` has each cell's shard."""
    cases, devices = describe_cases(cells, identities), describe_devices(cells)
    planned = tuple(
        PlannedCell(
            **cell_name(cell),
            steps=tuple(cell.steps),
            rerun=rerun_command(cell, backend),
            digest=identities.of_cell(cell),
            repeats=cell.repeats if cell.repeats > 1 else None,
            shard=shard,
        )
        for cell, shard in zip(cells, assigned, strict=True)
    )
    releases = {r for cell in cells for r in cell.releases}
    identity = (
        {name: case.digest for name, case in cases.items()},
        {name: device.model_dump() for name, device in devices.items()},
        [(cell.id, cell.steps, cell.digest, cell.shard) for cell in planned],
    )
    return Plan(
        id=digest(shards, backend, identity)[:16],
        shards=shards,
        backend=backend,
        releases={str(release): release_argument(release) for release in sorted(releases)},
        cases=cases,
        devices=devices,
        cells=planned,
    )


def write_plan(path: Path, plan: Plan) -> None:
    write_keeping(path, dump(plan, plan.cells, PlannedCell))


def reused_results(path: Path, plan: Plan) -> Path | None:
    """Where the reused cells of the plan at `path` are, if it has any and they are there."""
    folder = (path if path.is_dir() else path.parent) / REUSED
    wanted = any(cell.shard == REUSED_SHARD for cell in plan.cells)
    return folder if wanted and folder.is_dir() else None


def read_plan(path: Path) -> Plan:
    """Read the plan in a folder, or in the file that `path` names."""
    file = path / PLAN if path.is_dir() else path
    return read_stored(Plan, file, "a tfmatrix plan", PlannedCell, upgrade_plan)
