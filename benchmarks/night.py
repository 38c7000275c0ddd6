"""What an ordinary night and a full one cost. Estimated from the published step times."""

import itertools
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tfmatrix.config.project import load_project
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.results.audit import DAYS, due
from tfmatrix.results.folder import read_matrix
from tfmatrix.run.cells import cannot_run
from tfmatrix.run.selection import Request, selected
from tfmatrix.run.shards import Costs, split

from benchmarks.common import ratio

ROOT = Path(__file__).parents[1]
WORKFLOW = (ROOT / ".github/workflows/nightly.yml").read_text()
SHARDS = int(re.search(r"--shards (\d+)", WORKFLOW)[1])
#: The seconds for which a shard may run.
LIMIT = 3600 * int(re.search(r"timeout (\d+)h tfmatrix run", WORKFLOW)[1])


def measure(folder):
    """Each night of a month has a new nightly build, and no environment is built beforehand."""
    request = Request(load_project(ROOT), profile="nightly")
    with selected(request, Progress()) as (_, planned):
        cells = [cell for cell in planned if not cannot_run(cell, has_gpu=False)]
    published = (read_matrix(ROOT / "results" / name).cells for name in ("", "ops", "keras"))
    costs, start = Costs(itertools.chain(*published)), datetime.now(UTC)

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
    shards = split(cells, SHARDS, costs)
    longest = max(
        seconds([cell for cell, own in zip(cells, shards, strict=True) if own == shard])
        for shard in set(shards)
    )
    yield ratio("a full night's longest shard, on one core / its limit", longest, LIMIT, most=0.5)
