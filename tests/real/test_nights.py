"""The nightly workflow's scripts, against a local git remote, and what a pull request runs."""

import json
import os
import subprocess
import sys

from support import CASES, ROOT, identities, judged, load, release, variables, write_case
from tfmatrix.config.project import load_project
from tfmatrix.results.folder import write_results
from tfmatrix.results.plans import PLAN, freeze, write_plan
from tfmatrix.results.stored import RunInfo, ShardInfo
from tfmatrix.run.planner import Axes, plan_cells
from tfmatrix.run.shards import Costs, split

from tools.touched import touched

READERS = ["2.4.4", "2.15.1"]


def execute(folder, *command):
    path = os.pathsep.join([str(folder), os.path.dirname(sys.executable), os.environ["PATH"]])
    return subprocess.check_output(command, cwd=folder, env=variables(PATH=path), text=True)


def test_a_night_that_loses_shards_is_published_and_fails(tmp_path):
    execute(tmp_path, "git", "init", "--bare", "remote")
    path, project = write_case(tmp_path, "a", "steps: load\n"), load_project(tmp_path)
    cells = plan_cells(
        project, [load(path)], Axes([*map(release, READERS)], [project.devices["cpu"]])
    )
    plan = freeze(cells, [1, 2], 2, "venv", identities())
    for day, arrived, status in ((1, [1, 2], 0), (2, [2], 3), (3, [], 3)):
        checkout = tmp_path / f"night{day}"
        execute(tmp_path, "git", "clone", "remote", checkout)
        write_plan(checkout / "artifacts" / "plan" / PLAN, plan)
        for index in arrived:
            shard = judged(path, [READERS[index - 1]], lambda *_: None)
            run = RunInfo(tfmatrix="0", started=f"2026-12-0{day}T03:00:00+00:00", seconds=1, cpu="")
            about = {"run": run, "shard": ShardInfo(plan=plan.id, index=index, count=2)}
            write_results(checkout / "artifacts" / f"shard-{index}", shard.amended(**about))
        assert execute(checkout, ROOT / ".github/publish.sh", "artifacts") == f"status={status}\n"
        assert (checkout / "site" / "index.html").exists()
    history = json.loads(execute(tmp_path / "remote", "git", "show", "published:history.json"))
    assert [run["counts"] for run in history["runs"]] == [{"unresolved": 2}, {}]


def test_surprises_share_one_issue(tmp_path):
    """GitHub is not to be had, so `gh` is a script that remembers what it was asked."""
    (tmp_path / "gh").write_text(
        '#!/bin/sh\necho "$1 $2" >> calls\n'
        '[ "$2" = list ] && grep -q "issue create" calls && echo 7\nexit 0\n'
    )
    (tmp_path / "gh").chmod(0o755)
    for _ in range(3):
        execute(tmp_path, ROOT / ".github/notify.sh", "summary.md")
    calls = (tmp_path / "calls").read_text()
    assert (calls.count("issue create"), calls.count("issue edit")) == (1, 2)


def test_gpu_cells_get_a_shard_of_their_own(tmp_path):
    project = load_project(tmp_path)
    axes = Axes([*map(release, READERS)], [project.devices["cpu"], project.devices["gpu"]])
    cells = plan_cells(project, [load(write_case(tmp_path, "a"))], axes)
    assert split(cells, 3, Costs()) == [1, 2, 3, 3]


def test_a_change_touches_the_cases_that_use_the_file():
    cases = [load(path) for path in sorted(CASES.glob("[nx]*/*.yaml"))]
    changed = [
        CASES / "xla" / "text_encoder.py",
        CASES / "names" / "mangled.yaml",
        ROOT / "README.md",
    ]
    assert [case.id for case in touched(cases, changed)] == [
        "names/mangled",
        "xla/text_encoder",
        "xla/text_encoder_no_cond",
    ]
