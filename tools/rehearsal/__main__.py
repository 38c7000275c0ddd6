"""Two nights on a small profile. Before the second, a release appears and a case changes."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml
from tfmatrix.results.audit import DAYS
from tfmatrix.results.folder import read_matrix
from tfmatrix.results.stored import CellResult, Matrix

from tools.rehearsal.machine import Machine
from tools.rehearsal.workflow import WorkflowRun

OUT = Path("results/rehearsal")
#: TensorFlow 1.15.5 writes the last of these, and needs a Python that no runner has.
CASES = ["cases/basics", "cases/signatures", "cases/shipped/tf1_graph.yaml"]
RELEASES, NEW_RELEASE = ["2.8.4", "2.15.1"], "2.22.0"
CHANGED = "basics/dense"


def main() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix="tfmatrix-rehearsal-") as folder:
        machine = Machine(Path(folder))
        source = _copy_project(machine)
        first = _night(machine, source, "first", RELEASES)
        with (source / "cases" / f"{CHANGED}.yaml").open("a") as case:
            case.write("timeout: 9m\n")
        second = _night(machine, source, "second", [*RELEASES, NEW_RELEASE])
    _check_second_night(first, second)


def _copy_project(machine: Machine) -> Path:
    """The working tree as it is, in a repository with a remote of its own."""
    source = machine.root / "source"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for file in map(Path, subprocess.check_output(listing, text=True).split("\0")):
        if file.is_file():
            (source / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, source / file)
    _shell(machine, machine.own(source), "git init -qb main; git init -qb main --bare ../remote")
    return source


def _shell(machine: Machine, folder: Path, script: str) -> None:
    machine.run(["bash", "-e", "-c", script], folder, machine.root, check=True)


def _night(machine: Machine, source: Path, name: str, releases: list[str]) -> Matrix:
    settings = Path("matrix.yaml").read_text()
    nightly = yaml.safe_load(settings)["profiles"]["nightly"]
    small = {"tf": releases, "cases": CASES, **{k: nightly[k] for k in ("devices", "backend")}}
    instead = f"\n  nightly: {json.dumps(small)}\n  whole:\n"
    (source / "matrix.yaml").write_text(settings.replace("\n  nightly:\n", instead))
    commit = "git -c user.name=tfmatrix -c user.email= commit -qm Rehearse"
    _shell(machine, source, f"git add -A; {commit}; git push -q ../remote main")
    workflow = yaml.safe_load((source / ".github/workflows/nightly.yml").read_text())
    run = WorkflowRun(machine, workflow, machine.root / "remote", machine.root / name)
    run.play(leaving_out=("hunt", "traps", "long"))
    shutil.copytree(run.artifacts, OUT / name)
    failed = [job for job, ended in run.jobs.items() if ended["result"] == "failure"]
    if failed or machine.gh_calls.exists():
        raise SystemExit(f"The {name} night failed in {failed}. Its artifacts are in {OUT / name}.")
    return read_matrix(OUT / name / run.jobs["collect"]["outputs"]["pages"])


def _of_the_night(site: Matrix) -> list[CellResult]:
    """A site's cells, without those of the committed runs that it also shows."""
    return [cell for cell in site.cells if f"cases/{cell.case}.yaml".startswith(tuple(CASES))]


def _check_second_night(first: Matrix, second: Matrix) -> None:
    if not any(cell.case.startswith("heavy/") for cell in second.cells):
        raise SystemExit("The site should also show the committed run of the heavy cases.")
    before = {cell.id: cell.measured for cell in _of_the_night(first)}
    ran = [cell for cell in _of_the_night(second) if cell.measured]
    changed = {c.id for c in ran if c.reader == NEW_RELEASE or c.case == CHANGED}
    measured = {c.id for c in ran if c.measured != before.get(c.id)}
    unchanged = [cell for cell in _of_the_night(first) if cell.id not in changed]
    took = {cell.id: sum(step.seconds or 0 for step in cell.steps) for cell in unchanged}
    audit, share = sorted(took[name] for name in measured - changed), sum(took.values()) / DAYS
    print(
        f"\nThe first night measured {sum(map(bool, before.values()))} cells. Of {len(ran)}, the "
        f"second measured {len(measured & changed)} that were new or changed and audited "
        f"{len(measured - changed)}. Their artifacts and sites are in {OUT}."
    )
    if not (changed <= measured and sum(audit[:-1]) < share <= sum(audit)):
        raise SystemExit(f"It should have measured {len(changed)}, and audited {share:.1f} s.")


main()
