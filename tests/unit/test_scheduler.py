"""Which jobs a plan runs, where and in what order. A stand-in answers them, with no TensorFlow."""

import threading
from dataclasses import replace
from pathlib import Path

import pytest
from packaging.version import Version
from support import CALL, ROOT, load, on_runtimes, write_case
from tfmatrix.config.project import load_project
from tfmatrix.errors import Cancelled, Fault
from tfmatrix.jobs.job import Jobs
from tfmatrix.model.isolation import Access
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import EnvironmentRecord, StepRecord
from tfmatrix.model.release import Build, Release
from tfmatrix.run.planner import Axes, plan_cells
from tfmatrix.run.scheduler import Scheduler
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker import messages
from tfmatrix.worker.messages import Described, Signature, TensorSpec
from tfmatrix.worker.runtimes.iree.messages import Interface

OLD, MIDDLE, NEW = "2.8.0", "2.9.0", "2.10.0"
SIGNATURE = Signature({"x": TensorSpec("float32", [2])}, {"y": TensorSpec("float32", [2])})
#: What the jobs that leave something leave: a folder's role, and a finding.
LEFT = {
    "save": ("model", None),
    "resave.convert": ("model", None),
    "describe": ("calls", Described({"serving_default": SIGNATURE}, True, False)),
    "tflite.convert": ("tflite", None),
    "iree.import": ("mlir", Interface("serving_default", ["x"], ["y"])),
    "iree.hosted_import": ("mlir", Interface("serving_default", ["x"], ["y"])),
    "iree.compile": ("module", None),
}


def overlay(spec):
    return "importer", EnvironmentRecord("importer", str(spec), "overlay", "")


class Machine:
    """Runs each distinct job once, as the real runner does. `misbehave` may answer instead."""

    def __init__(self, misbehave=lambda job: None):
        self.misbehave, self.records, self.retired = misbehave, {}, []
        self.jobs = Jobs(self.run, lambda *_: "case", None, overlay, Path, lambda: False, None)
        self.ran, self._lock = [], threading.Lock()

    def run(self, job):
        assert messages.loads(messages.dumps(job.start(job.inputs))).name == job.kind.code
        with self._lock:
            if (job.spec, job.digest) not in self.records:
                self.ran.append((job.kind.name, str(job.spec).split()[-1], job.seed))
                role, found = LEFT.get(job.kind.name, (None, None))
                products = {role: f"{role} by {job.spec}"} if role else {}
                passed = StepRecord(Outcome.OK, products=products, found=found)
                self.records[job.spec, job.digest] = self.misbehave(job) or passed
            return self.records[job.spec, job.digest]

    def measure(self, folder, steps, readers, writers=(), vias=(), slots=1, **runtimes):
        project = load_project(ROOT)
        case = load(write_case(folder, "a", f"steps: [{steps}]\n{CALL}"))
        readers, writers, vias = (
            [Release(Version(name), (Build("tensorflow", ("3.8",), None),)) for name in names]
            for names in (readers, writers, vias)
        )
        plan = plan_cells(project, [case], Axes(readers, [project.devices["cpu"]], writers, vias))
        plan, done = on_runtimes(project, plan, **runtimes), {}
        scheduler = Scheduler(self.jobs, slots, self.retired.append, lambda: None)
        scheduler.execute(plan, lambda cell, record: done.update({cell.id: record.steps}))
        return done


def failing(name, release, outcome=Outcome.ERROR, phase="call", seeds=(0, 1)):
    def misbehave(job):
        if job.kind.name == name and str(job.spec.release) == release:
            return StepRecord(outcome, phase, "it broke") if job.seed in seeds else None
        return None

    return misbehave


def test_every_declared_job_is_a_function_of_the_worker():
    for kind in (kind for step in STEPS.values() for kind in step.jobs):
        *module, function = kind.code.split(".")
        file = ROOT.joinpath("harness/tfmatrix/worker", *module).with_suffix(".py")
        assert f"\ndef {function}(job: Job[" in file.read_text(), kind


def test_a_chain_finishes_with_each_release_before_it_needs_the_next(tmp_path):
    machine = Machine()
    machine.measure(tmp_path, "load", [NEW], [OLD], [MIDDLE])
    assert [(name, release) for name, release, _ in machine.ran] == [
        ("save", OLD),
        ("describe", OLD),
        ("resave.convert", MIDDLE),
        ("resave", MIDDLE),
        ("load", NEW),
    ]
    assert [str(spec.release) for spec in machine.retired] == [OLD, MIDDLE, NEW]


def test_a_job_that_is_declared_on_the_source_runs_in_the_writers_pass(tmp_path):
    machine = Machine()
    machine.measure(tmp_path, "load, tflite", [NEW], [OLD])
    assert [(name, release) for name, release, _ in machine.ran][2:] == [
        ("tflite.convert", OLD),
        ("load", NEW),
        ("tflite", NEW),
    ]


def test_a_model_is_imported_once_for_many_runtimes_and_equal_mlir_is_compiled_once(tmp_path):
    def same_mlir(job):
        role, found = LEFT.get(job.kind.name, (None, None))
        return role == "mlir" and StepRecord(Outcome.OK, products={role: "equal"}, found=found)

    machine, line = Machine(same_mlir), ["3.1.0", "3.2.0", "3.14.0"]
    done = machine.measure(tmp_path, "iree", ["2.21.0", "2.22.0"], iree=line)
    names = [name for name, *_ in machine.ran]
    assert len(done) == 6
    assert (names.count("iree.hosted_import"), names.count("iree.compile")) == (2, 3)


@pytest.mark.parametrize("slots", [1, 2, 8])
def test_every_cell_is_measured_and_each_writer_saves_once(tmp_path, slots):
    machine, releases = Machine(), [OLD, MIDDLE, NEW]
    done = machine.measure(tmp_path, "load, iree", releases, releases, slots=slots)
    assert len(done) == 9
    assert {step.outcome for steps in done.values() for step in steps.values()} == {"ok"}
    assert sorted(r for name, r, _ in machine.ran if name == "save") == sorted(releases)


@pytest.mark.parametrize(("seeds", "outcome"), [((0, 1), "error"), ((0,), "flaky")])
def test_a_failure_is_repeated_under_a_second_seed(tmp_path, seeds, outcome):
    (steps,) = Machine(failing("load", NEW, seeds=seeds)).measure(tmp_path, "load", [NEW]).values()
    assert steps["load"].outcome == outcome


@pytest.mark.parametrize(
    ("misbehave", "outcomes"),
    [
        (failing("save", NEW, phase="export"), ["error", "blocked", "blocked"]),
        (failing("save", NEW, Outcome.BROKEN, None), ["broken", "broken", "broken"]),
        (failing("describe", NEW, Outcome.BROKEN, None), ["ok", "broken", "broken"]),
        (failing("jit_compile", NEW, phase="load"), ["ok", "ok", "error"]),
    ],
)
def test_a_failure_reaches_only_the_steps_that_depend_on_it(tmp_path, misbehave, outcomes):
    (steps,) = Machine(misbehave).measure(tmp_path, "load, jit_compile", [NEW]).values()
    assert [step.outcome for step in steps.values()] == outcomes


def test_an_older_reader_is_excused_only_in_steps_that_read_the_saved_model(tmp_path):
    def misbehave(job):
        names = ("load", "keras_load", "tflite")
        return next(filter(None, (failing(name, OLD)(job) for name in names)), None)

    (steps,) = Machine(misbehave).measure(tmp_path, "keras_load, tflite", [OLD], [NEW]).values()
    assert steps["keras_load"].unreadable
    assert steps["keras_load"].inherited
    assert not steps["tflite"].unreadable


@pytest.mark.parametrize("error", [Fault("no index", "Try again."), OSError(28, ""), KeyError("x")])
def test_our_own_error_breaks_its_cell_and_no_other(tmp_path, error):
    def misbehave(job):
        if str(job.spec.release) == OLD:
            raise error

    done = Machine(misbehave).measure(tmp_path, "load", [OLD, NEW])
    assert [steps["load"].outcome for steps in done.values()] == ["broken", "ok"]


def test_a_cancelled_cell_is_not_reported(tmp_path):
    def misbehave(job):
        if str(job.spec.release) == NEW:
            raise Cancelled

    assert list(Machine(misbehave).measure(tmp_path, "load", [OLD, NEW])) == [f"a@{OLD}:cpu"]


def test_a_jobs_digest_covers_everything_but_its_environment(tmp_path):
    seen = []
    Machine(seen.append).measure(tmp_path, "load", [NEW])
    job = seen[-1]
    others = {
        "kind": replace(job.kind, version=job.kind.version + 1),
        "subjects": ("other",),
        "args": replace(job.args, is_reference=True),
        "inputs": {},
        "limits": replace(job.limits, timeout=1),
        "seed": 5,
        "shared": "other",
        "device": replace(job.device, replicas=2),
        "variables": {"A": "b"},
        "imports": ("other",),
        "access": Access(network=True),
        "in_place": True,
        "also": (replace(job.kind, name="other"),),
        "model": replace(job.model, safe_mode=False),
    }
    assert others.keys() == vars(job).keys() - {"spec"}
    assert job.digest not in {replace(job, **{key: value}).digest for key, value in others.items()}
