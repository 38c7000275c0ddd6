"""What an ordinary night costs, against a full one. Estimated from the published step times."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from tfmatrix.config.project import load_project
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.results.audit import DAYS, due
from tfmatrix.run.cells import cannot_run
from tfmatrix.run.selection import Request, read_costs, selected

from benchmarks.common import ratio


def measure(folder):
    """Each night of a month has a new nightly build, and no environment is built beforehand."""
    request = Request(load_project(Path(__file__).parent), profile="nightly")
    with selected(request, Progress()) as (_, planned):
        cells = [cell for cell in planned if not cannot_run(cell, has_gpu=False)]
    costs, start = read_costs(request), datetime.now(UTC)

    def seconds(some):
        return sum(costs.by_environment(some).values())

    def measured_at(when, some):
        def step(cell):
            took = costs.of(cell) / cell.repeats
            return StepRecord(Outcome.OK, seconds=took, measured=when.timestamp())

        return {cell.id: CellRecord({"load": step(cell)}) for cell in some}

    new = [cell for cell in cells if cell.reader.version.is_devrelease]
    records = measured_at(start, [cell for cell in cells if not cell.reader.version.is_devrelease])
    nights = []
    for now in (start + timedelta(days) for days in range(1, DAYS + 1)):
        names = due(cells, records, now.date())
        audited = [cell for cell in cells if cell.id in names]
        records |= measured_at(now, audited)
        nights.append(seconds([*new, *audited]))
    what = f"the costliest night of a month / a full one of {len(cells)} cells, estimated"
    yield ratio(what, max(nights), seconds(cells), most=0.1)
