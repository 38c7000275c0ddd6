"""Plan, judge, store, merge and print many cells. Their records are made up, and are not kept."""

import sys
from pathlib import Path

from packaging.version import Version
from tfmatrix.cli import main
from tfmatrix.config.discovery import load_cases
from tfmatrix.config.project import load_project
from tfmatrix.envs.cache import Cache
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import CellRecord, EnvironmentRecord, StepRecord
from tfmatrix.model.release import Release
from tfmatrix.report.findings import print_results
from tfmatrix.results.folder import write_results
from tfmatrix.results.identity import Identities
from tfmatrix.results.plans import PLAN, freeze, write_plan
from tfmatrix.results.stored import ShardInfo
from tfmatrix.run.collect import collect
from tfmatrix.run.planner import Axes, plan_cells
from tfmatrix.run.shards import Costs, split
from tfmatrix.run.store import Store

from benchmarks.common import Figure, timed, write_cases

RELEASES = 100
LOG = "== load\n== call\n== compare\n" + "a line of TensorFlow's own\n" * 10


def measure(folder):
    seconds = []
    for cases in (100, 1000):
        here = folder / str(cases)
        (first,) = write_cases(here, 1)
        for number in range(1, cases):
            first.with_stem(f"copy{number}").write_text(first.read_text())
        command, root = [sys.executable, "-m", __name__], Path(__file__).parents[1]
        seconds.append(sum(timed(here, [*command, half], PYTHONPATH=root) for half in HALVES))
    detail = f"{seconds[1]:.1f} s against {seconds[0]:.1f} s"
    yield Figure("100,000 cells / 10,000", seconds[1] / seconds[0], detail, most=11)
    for half in HALVES:
        yield Figure(
            f"peak MB of {half}", int((here / half).read_text()) >> 10, "100,000", most=1024
        )


def run():
    """All that `tfmatrix run --shard 1/1` does but measure."""
    project, out = load_project(Path.cwd()), Path("shard")
    releases = [Release(Version(f"2.{n // 4}.{n % 4}")) for n in range(RELEASES)]
    axes = Axes(releases, [project.devices["cpu"]])
    cells = plan_cells(project, load_cases(["cases"], project), axes)
    identities = Identities(Store(Cache(Path("cache").absolute())).snapshot)
    plan = freeze(cells, split(cells, 1, Costs()), 1, "venv", identities)
    made = {
        r: (EnvironmentRecord(str(r), f"TensorFlow {r}", "venv", "numpy==1"),) for r in releases
    }
    records = {
        cell.id: CellRecord(
            {
                step: StepRecord(
                    Outcome.OK,
                    seconds=number / 7,
                    peak_memory=number << 10,
                    log=f"{number} {LOG}",
                    environments=made[cell.reader],
                )
                for step in cell.steps
            }
        )
        for number, cell in enumerate(cells)
    }
    collected = collect(cells, records, None, "venv", identities)
    shard = ShardInfo(plan=plan.id, index=1, count=1)
    collected = collected.amended(shard=shard)
    write_plan(out / PLAN, plan)
    write_results(out, collected)
    print_results(collected.matrix.cells, out)


def merge():
    assert main(["collect", "shard"], standalone_mode=False) == 0


HALVES = {"run": run, "collect": merge}

if __name__ == "__main__":
    HALVES[sys.argv[1]]()
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    Path(sys.argv[1]).write_text(status["VmHWM"].split()[0])
