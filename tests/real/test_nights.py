"""The nightly workflow's scripts, against a local git remote, and what a pull request runs."""

import json
import os
import shutil
import subprocess
import sys

from support import (
    CALL,
    CASES,
    ROOT,
    identities,
    judged,
    load,
    release,
    tfmatrix,
    triple,
    variables,
    write_case,
)
from tfmatrix.config.project import load_project
from tfmatrix.results.folder import read_matrix, write_results
from tfmatrix.results.plans import PLAN, freeze, write_plan
from tfmatrix.results.stored import RunInfo, ShardInfo
from tfmatrix.run.planner import Axes, plan_cells
from tfmatrix.run.shards import Costs, split

from tools.touched import touched

TF = "2.15.1"
READERS = ["2.4.4", TF]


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
        assert execute(checkout, ROOT / ".github/publish.sh", "artifacts") == (
            f"status={status}\nunresolved={2 - len(arrived)}\n"
        )
        assert (checkout / "site" / "index.html").exists()
    history = json.loads(execute(tmp_path / "remote", "git", "show", "published:history.json"))
    assert [run["counts"] for run in history["runs"]] == [{"unresolved": 2}, {}]
    assert execute(tmp_path / "remote", "git", "rev-list", "--count", "published") == "1\n"


def test_a_night_resumes_from_what_was_published(tmp_path):
    execute(tmp_path, "git", "init", "--bare", "remote")
    execute(tmp_path, "git", "clone", "remote", work := tmp_path / "work")
    wrong = "steps: load\n" + CALL.replace("6]", "7]")
    for name, rest in {"a": CALL, "b": CALL, "c": wrong, "d": "requires: {tf: 2.16..}\n"}.items():
        write_case(work / "cases", name, rest if name == "c" else f"steps: load\n{rest}")

    def night(*earlier):
        for name in ("artifacts", "site", "results"):
            shutil.rmtree(work / name, ignore_errors=True)
        plan = "artifacts/plan"
        listed = tfmatrix(work, "plan", "cases", "--tf", TF, *earlier, "--out", plan, "--json")
        tfmatrix(
            work, "run", "--plan", plan, "--shard=1/1", "--no-cache", "--out=artifacts/shard-0"
        )
        shutil.rmtree(work / "published", ignore_errors=True)
        status = execute(work, ROOT / ".github/publish.sh", "artifacts")
        shutil.rmtree(work / "published", ignore_errors=True)
        execute(work, ROOT / ".github/published.sh", "get", "published", "published")
        cells = {cell.case: cell for cell in read_matrix(work / "site").cells}
        return json.loads(listed.out)["shards"][0]["cells"], status.split()[0], cells

    count, status, first = night()
    assert (count, status) == (4, "status=1")
    write_case(work / "cases", "b", f"steps: load\n{CALL}", triple("pass"))
    write_case(work / "cases", "c", wrong + "expect: [{step: load, outcome: mismatch, reason: x}]")
    count, status, second = night("--resume", "published")
    assert (count, status) == (2, "status=0")  # the changed case, and the audit of one
    assert [name for name in "abc" if second[name].measured > first[name].measured] == ["a", "b"]
    assert (second["c"].verdict, second["d"].measured) == ("known", None)
    assert "mismatch" in (work / "site" / second["c"].step("load").log).read_text()
    assert tfmatrix(work, "collect", "artifacts/shard-0").code == 3


def test_surprises_share_one_issue(tmp_path):
    """GitHub is not to be had, so `gh` is a script that remembers what it was asked."""
    (tmp_path / "gh").write_text(
        '#!/bin/sh\necho "$1 $2" >> calls\n'
        '[ "$2" = list ] && grep -q "issue create" calls && echo 7\nexit 0\n'
    )
    (tmp_path / "gh").chmod(0o755)
    for _ in range(3):
        execute(tmp_path, ROOT / ".github/notify.sh", "label", "Title", "summary.md")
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
