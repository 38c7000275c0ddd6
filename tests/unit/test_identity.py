"""Whatever can change a result changes the cell's digest, and so stops a plan and a resume."""

import shutil
from types import SimpleNamespace

import pytest
from support import ROOT, identities, load, on_runtimes, release, triple, write_case
from tfmatrix.config.project import load_project
from tfmatrix.errors import BadInput
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord, EnvironmentRecord, StepRecord
from tfmatrix.results.diff import diff
from tfmatrix.results.folder import write_results
from tfmatrix.results.plans import freeze
from tfmatrix.results.resume import StoredRun
from tfmatrix.results.stored import RunInfo
from tfmatrix.run.collect import collect
from tfmatrix.run.frozen import cells_from_plan
from tfmatrix.run.planner import Axes, plan_cells
from tfmatrix.run.runtimes import Runtimes

MODEL = ROOT / "tests" / "formats" / "1" / "cases" / "archived" / "asset"
RELEASE = release("2.15.1")
RUN = RunInfo(
    tfmatrix="0", started="", seconds=0, cpu="", backend="venv", isolation="sandbox", rules="ours"
)
TOOLCHAIN = """\
toolchains:
  mine: {readers: 2.15, packages: a==1, python: 3.11, as_of: 2024-01-01, hosted_importer: b==%d}
"""


def append(name, text):
    def edit(folder):
        with next(folder.glob(name)).open("a") as file:
            file.write(text)

    return edit


EDITS = {
    "python": ("a", append("a.py", "# more\n")),
    "file beside it": ("a", append("vocab_en.txt", "emu\n")),
    "packages": ("a", append("a.yaml", "requires: {packages: keras==3.0.0}\n")),
    "releases": ("a", append("a.yaml", "requires: {tf: 2.16..}\n")),
    "limits": ("a", append("a.yaml", "timeout: 5\n")),
    "repeats": ("a", append("a.yaml", "repeats: 5\n")),
    "rules": ("a", append("a.yaml", "outputs: {y: ignore}\n")),
    "importer": ("a", lambda folder: (folder / "matrix.yaml").write_text(TOOLCHAIN % 2)),
    "asset": ("b", append("model/assets/*", "emu\n")),
    "weights": ("b", append("model/variables/*.data*", "x")),
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "matrix.yaml").write_text(TOOLCHAIN % 1)
    (tmp_path / "vocab_en.txt").write_text("cat\n")
    write_case(tmp_path, "a", "steps: [load, iree]\n", triple("open(f'vocab_{1}.txt')"))
    shutil.copytree(MODEL, tmp_path / "model")
    (tmp_path / "b.yaml").write_text("title: b\nsaved_model: model\nsteps: load\n")
    return tmp_path


def cells(folder, name, readers=(RELEASE,)):
    project = load_project(folder)
    axes = Axes(readers, [project.devices["cpu"]])
    return on_runtimes(project, plan_cells(project, [load(folder / f"{name}.yaml")], axes))


def collected(plan, known):
    ran = StepRecord(Outcome.OK, environments=(EnvironmentRecord("e", "e", "venv", ""),))
    return collect(
        plan, {c.id: CellRecord(dict.fromkeys(c.steps, ran)) for c in plan}, RUN, "venv", known
    )


@pytest.mark.parametrize("what", EDITS)
def test_an_edit_is_noticed_by_resume_plans_and_diff_alike(project, what):
    name, edit = EDITS[what]
    before = collected(cells(project, name), identities())
    write_results(project / "out", before)
    plan = freeze(cells(project, name), [1], 1, "venv", identities())

    def follow():
        settings = load_project(project)
        runtimes = Runtimes(settings, SimpleNamespace(select_runtime=None), Progress())
        planner = SimpleNamespace(project=settings, resolve=lambda _: [RELEASE], runtimes=runtimes)
        return cells_from_plan(plan, plan.cells, planner, identities())

    assert len(StoredRun(project / "out").records(follow(), identities())) == 1
    edit(project)
    assert StoredRun(project / "out").records(cells(project, name), identities()) == {}
    with pytest.raises(BadInput):
        follow()
    after = collected(cells(project, name), identities())
    assert [change.what for change in diff(before.matrix, after.matrix).environment] == ["case"]


def test_a_title_or_an_expectation_changes_nothing(project):
    before = identities().of_cell(*cells(project, "a"))
    append("a.yaml", "links: x\nexpect: {step: load, outcome: error}\n")(project)
    assert identities().of_cell(*cells(project, "a")) == before


def test_an_edit_during_a_run_leaves_the_digests_of_what_ran(project):
    plan, running = cells(project, "a"), identities()
    untouched = collected(plan, identities()).matrix
    running.of_cell(plan[0])  # as the first job does, this takes the snapshot
    EDITS["python"][1](project)
    assert collected(plan, running).matrix == untouched


def test_results_of_another_back_end_or_isolation_are_not_reused(project):
    write_results(project / "out", collected(cells(project, "a"), identities()))
    earlier = StoredRun(project / "out")
    assert earlier.why_unusable("venv", "sandbox") is None
    assert earlier.why_unusable("docker", "container")
    assert earlier.why_unusable("venv", "none")
    assert earlier.why_unusable("venv", "sandbox", ["--allow-network"])


def test_an_existing_model_has_one_reference_unless_the_case_states_every_output(project):
    readers = [release(name) for name in ("2.15.1", "2.23.0", "2.24.0")]  # a 2.23 nightly wrote it
    assert [str(cell.writer) for cell in cells(project, "b", readers)] == ["2.23.0"] * 3
    shutil.copy(MODEL.with_suffix(".yaml"), project / "c.yaml")
    (project / "model").rename(project / "asset")
    assert [cell.writer for cell in cells(project, "c", readers)] == readers
