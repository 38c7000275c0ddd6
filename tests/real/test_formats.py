"""What was stored with any release opens whole, and what a newer one stored is refused."""

import json
import shutil

import pytest
from support import ROOT, measure, tfmatrix
from tfmatrix.envs.locks import HEADER
from tfmatrix.files import FORMAT
from tfmatrix.model.records import locked_packages
from tfmatrix.results.folder import read_matrix
from tfmatrix.results.history import read_history
from tfmatrix.results.ledger import read_ledger
from tfmatrix.results.plans import read_plan

SAMPLES = ROOT / "tests" / "formats"
READERS = {
    "results/matrix.json": read_matrix,
    "checked/matrix.json": read_matrix,
    "results/plan.json": read_plan,
    "results/backports.json": read_ledger,
    "results/history.json": read_history,
    "second/results/matrix.json": read_matrix,
    "second/checked/matrix.json": read_matrix,
    "second/plan/plan.json": read_plan,
    "second/plan/standing/matrix.json": read_matrix,
}


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, tmp_path):
    return shutil.copytree(SAMPLES / str(request.param), tmp_path / "stored")


def leaves(data, at=()):
    if not isinstance(data, dict | list):
        return {(at, data)}
    items = data.items() if isinstance(data, dict) else enumerate(data)
    return {leaf for key, value in items for leaf in leaves(value, (*at, key))}


@pytest.mark.parametrize("name", READERS)
def test_every_stored_value_is_read(stored, name):
    read = READERS[name](stored / name).model_dump(mode="json", by_alias=True)
    written = json.loads((stored / name).read_text())
    for cell in (cell for cell in written.get("cells", ()) if "toolchain" in cell):
        release = cell.pop("toolchain")
        cell["runtimes"] = {"iree": "3.14.0" if release == "3.14" else release}
    if name == "second/plan/plan.json":
        for cell in (cell for cell in written["cells"] if "iree" in cell["steps"]):
            del cell["digest"]  # it counted a runtime's release in another way
    assert leaves(written) - leaves(read) == set()


def test_the_cases_the_plan_and_the_results_still_mean_the_same(stored):
    assert tfmatrix(stored, "validate", "cases").out == "3 cases are valid.\n"
    arguments = ("run", "--plan", "results", "--resume", "results")
    done = tfmatrix(stored, *arguments)
    assert done.code == 0, done
    assert "0 of 8 cells are reused" in done.err  # they do not say which back end measured them

    def meaning(matrix):
        steps = ((cell["id"], step) for cell in matrix["cells"] for step in cell["steps"])
        return [(name, step["step"], step["outcome"], step["verdict"]) for name, step in steps]

    before = json.loads((stored / "results/matrix.json").read_text())
    assert meaning(done.matrix) == meaning(before)
    assert done.matrix["cases"].keys() == before["cases"].keys()
    assert tfmatrix(stored, "collect", "results", "--out", "collected").code == 0
    assert (
        json.loads(tfmatrix(stored, "diff", "results", "collected", "--json").out)["changes"] == []
    )
    for name in ("results", "checked"):
        assert (
            tfmatrix(stored, "report", name, "--out", f"{name}-site", "--previous", name).code == 0
        )


def test_cells_from_before_job_versions_are_kept_and_marked(stored):
    folder = stored / "second"
    asked = ("cases", "--tf", "2.15.1", "--backend", "venv", "--no-sandbox")
    done = tfmatrix(folder, "run", *asked, "--resume", "results")
    notes = {cell["case"]: cell["notes"] for cell in done.matrix["cells"]}
    assert (done.code, notes) == (0, {"a": ["outdated"], "b": ["outdated"], "c": []}), done
    assert tfmatrix(folder, "run", "--plan", "plan", "--out", "followed").code == 0
    assert tfmatrix(folder, "accept", "results").code == 0
    assert tfmatrix(folder, "report", "checked", "--out", "site").code == 0


def test_a_lock_says_its_format_and_gives_its_packages(stored):
    for env in read_matrix(stored / "results").environments.values():
        lock = (stored / "results" / env.lock).read_text()
        assert lock.startswith(HEADER.rpartition(" ")[0])
        assert locked_packages(lock) == env.packages != {}


def test_an_archived_model_still_gives_its_answers(stored):
    case = stored / "cases" / "archived" / "asset.yaml"
    case.write_text(case.read_text().replace("2.23..", "2.22.."))  # CI pins finals alone
    done = measure(stored, case, "--tf", "2.22.0", "--writer", "2.22.0", "--device", "cpu")
    assert done.outcomes("archived/asset") == {"load": "ok"}


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("matrix.yaml", "validate"),
        ("cases/every_step.yaml", "validate"),
        ("cases/archived/asset.yaml", "run cases/archived"),
        ("results/matrix.json", "diff results checked"),
        ("results/matrix.json", "report results --out site"),
        ("results/plan.json", "run --plan results"),
        ("results/backports.json", "backports"),
        ("results/history.json", "report checked --out site --previous results"),
    ],
)
def test_a_newer_format_is_refused_in_one_message_and_left_alone(stored, name, command):
    path = stored / name
    if path.suffix == ".json":
        newer = json.dumps({"format": FORMAT + 1, "unheard_of": []})
    else:
        newer = f"format: {FORMAT + 1}\nunheard_of: []\n"
    path.write_text(newer)
    done = tfmatrix(stored, *command.split())
    assert (done.code, path.read_text()) == (2, newer)
    assert done.err.startswith(name) and done.err.splitlines()[1:] == ["  Upgrade tfmatrix."]
