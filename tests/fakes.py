"""Run `check` with no TensorFlow: an index, an executor and model files that are made up."""

import contextlib
import tempfile
from pathlib import Path
from types import SimpleNamespace

from support import identities, runtime_release
from tfmatrix.config.project import load_project
from tfmatrix.envs.locks import Lock
from tfmatrix.envs.selection import select
from tfmatrix.formats import protos
from tfmatrix.jobs.job import Jobs
from tfmatrix.model.isolation import NO_ACCESS
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.model.versions import parse_terms
from tfmatrix.results.answers import CheckOptions
from tfmatrix.run.collect import collect
from tfmatrix.run.executor import Executor as RealExecutor
from tfmatrix.run.planner import Planner
from tfmatrix.run.runner import Machine
from tfmatrix.run.runtimes import Runtimes
from tfmatrix.usermodels.checking import measure
from tfmatrix.usermodels.request import Selection
from tfmatrix.worker.messages import (
    Compared,
    Described,
    Exercise,
    Explored,
    OutputResult,
    Signature,
    TensorSpec,
)

INDEX = "1.15.5 2.0.4 2.14.1 2.15.0 2.15.1 2.16.1 2.16.2 2.21.0 2.22.0 2.22.1"
RELEASES = [runtime_release(name, "tensorflow") for name in INDEX.split()]
RUNTIME_RELEASES = {}
FLOAT = 1


def graph(*nodes, inputs=("x",), outputs=None, signatures=("serving_default",)):
    """Each node is its name, its op, its inputs, and any attributes that are types or numbers."""
    meta = protos.new("MetaGraphDef")
    for name, op, given, *attributes in (*((key, "Placeholder", "") for key in inputs), *nodes):
        node = meta.graph_def.node.add(name=name, op=op, input=given.split())
        usual = {"dtype" if op in ("Placeholder", "Const") else "T": FLOAT}
        for key, value in (usual | dict(*attributes)).items():
            setattr(node.attr[key], "i" if key.startswith("num") else "type", value)
    for signature in (meta.signature_def[name] for name in signatures):
        for key in inputs:
            signature.inputs[key].name, signature.inputs[key].dtype = f"{key}:0", FLOAT
            for size in (-1, 2):
                signature.inputs[key].tensor_shape.dim.add(size=size)
        for key in outputs or [nodes[-1][0]]:
            signature.outputs[key].name, signature.outputs[key].dtype = f"{key}:0", FLOAT
    return meta


def saved_model(folder, writer="2.15.1", signatures=("serving_default",), op="Neg"):
    saved, meta = protos.new("SavedModel"), graph(("y", op, "x"), signatures=signatures)
    meta.meta_info_def.tags.append("serve")
    meta.meta_info_def.tensorflow_version = writer
    saved.meta_graphs.append(meta)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "saved_model.pb").write_bytes(saved.SerializeToString())
    return folder


def frozen_graph(file):
    file.write_bytes(graph(("y", "Neg", "x")).graph_def.SerializeToString())
    return file


def ended(outcome, phase="call"):
    """A step's record. `outcome` may also be how its one output compares."""
    if outcome in ("ok", "mismatch"):
        result = Compared.MATCHES if outcome == "ok" else Compared.DIFFERS
        outputs = {"y": OutputResult(result, drift=float(outcome != "ok"), tolerance=1e-4)}
        return StepRecord(Outcome(outcome), "compare", outcome, outputs=outputs)
    if outcome in {result.value for result in Compared}:
        outputs, notes = {"y": OutputResult(Compared(outcome))}, ("nothing_compared",)
        return StepRecord(Outcome.BLOCKED, "compare", outcome, outputs=outputs, notes=notes)
    return StepRecord(Outcome(outcome), phase if Outcome(outcome).failed else None, outcome)


def explored(cell, missed=()):
    supply = cell.exploring.supplies[cell.variant.signature]
    found = Explored([] if supply.given else supply.guesses[0], Exercise(), 2, missed)
    return StepRecord(Outcome.OK, "call", found=found)


class Executor:
    """`record_of(cell, step)` gives each step's record, and `search(cell)` that of each search."""

    backend, access, interrupted, warm = "venv", NO_ACCESS, False, contextlib.nullcontext
    is_local = False

    def __init__(self, folder, record_of, search=explored):
        self.new_folder, self._record_of, self._search = lambda: folder, record_of, search
        self.measured, self.announced, self.done = [], [], 0
        self.announce = self.announced.append

    def execute(self, plan, tasks=None):
        self.done += tasks or 0
        return {cell.id: self._measure(cell) for cell in plan}

    execute_all = execute

    def expect(self, cell):
        self.expected = cell.reader

    def collect(self, plan, records, *judge):
        return collect(plan, records, None, "venv", identities(), *judge)

    def _measure(self, cell):
        if cell.exploring:
            return CellRecord(dict.fromkeys(cell.steps, self._search(cell)))
        steps = {name: self._record_of(cell, name) for name in cell.steps}
        for name, record in steps.items():
            if not cell.variant.calls and record.phase in ("call", "compare"):
                steps[name] = StepRecord(Outcome.BLOCKED, "call", notes=("nothing_compared",))
        self.measured.append((cell, steps))
        return CellRecord(steps, "writer", len(cell.variant.calls), 6)


def planner(folder):
    def runtime_releases(line):
        return list(map(runtime_release, RUNTIME_RELEASES.get(line.name, ["3.14.0"])))

    catalogue = SimpleNamespace(
        releases=lambda nightlies: [] if nightlies else RELEASES,
        runtime_releases=runtime_releases,
        select_runtime=lambda line, span, _: select(span, runtime_releases(line), False),
    )

    def resolve(terms):
        return sorted({one for term in terms for one in select(term, RELEASES, False)})

    def define(spec):
        pins = dict(pin.split("==") for pin in ("keras==3.16.0", *spec.extras.pins))
        return SimpleNamespace(lock=Lock("".join(f"{k}=={v}\n" for k, v in pins.items())))

    environments = SimpleNamespace(catalogue=catalogue, resolve=resolve, define=define)
    project = load_project(folder)
    return Planner(project, environments, Runtimes(project, catalogue, Progress()), Progress())


def check(model, executor, tf="2.22.0", baseline=None, waiver=None, **options):
    """The results of `check`, whose answer is under `check`."""
    releases = parse_terms([tf]), parse_terms([baseline]) if baseline else ()
    selection = Selection([model], *releases, CheckOptions(**options), waiver=waiver)
    planning = planner(model.parent)
    return measure(
        [selection.on_its_device(planning.project)], planning, executor, Progress()
    ).matrix


class Workers:
    """Answers jobs in place of the worker, so that the real executor and steps can run.

    `misbehave(job)` may give a job's record. Equal jobs run once, as they do with the real cache.
    """

    def __init__(self, folder, misbehave=lambda job: None):
        self.folder, self.misbehave, self.ran, self._records = folder, misbehave, [], {}
        self.jobs = Jobs(self._run, lambda *_: "model", None, None, Path, lambda: False, None)

    def executor(self, progress=None):
        environments = SimpleNamespace(
            backend_name="venv", isolation=lambda _: "none", announce=str
        )
        runner = SimpleNamespace(
            jobs=self.jobs,
            slots=1,
            environments=environments,
            hardware=lambda: ("a processor", None),
            store=SimpleNamespace(snapshot=lambda root, _: root),
            pool=SimpleNamespace(retire=id),
            cache=SimpleNamespace(new_folder=lambda: Path(tempfile.mkdtemp(dir=self.folder))),
            run_alone=None,
            stop=str,
        )
        return RealExecutor(runner, load_project(self.folder), Machine(), progress or Progress())

    def loads(self):
        """The runtime and the release of each job that has loaded the model to call it."""
        return [(job.kind.name, str(job.spec.release)) for job in self.ran if job.kind.runtime]

    def _run(self, job):
        key = job.spec, job.digest
        if key not in self._records:
            self.ran.append(job)
            self._records[key] = self.misbehave(job) or self._passing(job)
        return self._records[key]

    def _passing(self, job):
        name, args = job.kind.name, job.args
        if name == "explore":
            calls = args.supplies[args.signature].guesses[0]
            found = Explored(calls, Exercise(), 0, (), serves_up_to=0.4)
            return StepRecord(Outcome.OK, "call", found=found)
        if name == "describe":
            signatures = {args.signature: Signature({}, {"y": TensorSpec("float32")})}
            found = Described(signatures, all(call.outputs for call in args.calls), False, 2, 6)
            return StepRecord(Outcome.OK, products={"calls": job.digest}, found=found)
        if name == "compare" or (job.kind.runtime and args.compare):
            return ended("ok")
        roles = ["model"]
        if job.kind.runtime:
            roles = [f"answers{n}" for n in range(len(args.signatures))] or ["answers"]
        return StepRecord(Outcome.OK, "call", products={r: f"{r} {job.digest}" for r in roles})
