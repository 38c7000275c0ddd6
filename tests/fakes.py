"""Run `check` with no TensorFlow: an index, an executor and model files that are made up."""

import contextlib
from types import SimpleNamespace

from support import identities, release, runtime_release
from tfmatrix.commands.check.job import measure
from tfmatrix.config.project import load_project
from tfmatrix.envs.selection import select
from tfmatrix.formats import protos
from tfmatrix.model.isolation import NO_ACCESS
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.model.versions import parse_terms
from tfmatrix.results.collect import collect
from tfmatrix.results.stored import CheckOptions
from tfmatrix.run.planner import Planner
from tfmatrix.usermodels.request import Selection
from tfmatrix.worker.messages import Compared, Exercise, Explored, OutputResult

INDEX = "1.15.5 2.0.4 2.14.1 2.15.0 2.15.1 2.16.1 2.16.2 2.21.0 2.22.0 2.22.1"
RELEASES = [release(name) for name in INDEX.split()]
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


def saved_model(folder, writer="2.15.1", signatures=("serving_default",)):
    saved, meta = protos.new("SavedModel"), graph(("y", "Neg", "x"), signatures=signatures)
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

    def __init__(self, folder, record_of, search=explored):
        self.new_folder, self._record_of, self._search = lambda: folder, record_of, search
        self.measured = []

    def execute(self, plan):
        return {cell.id: self._measure(cell) for cell in plan}

    execute_all = execute

    def collect(self, plan, records):
        return collect(plan, records, None, "venv", identities())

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
    catalogue = SimpleNamespace(
        releases=lambda nightlies: [] if nightlies else RELEASES,
        runtime_releases=lambda _: [runtime_release("3.14.0")],
        select_runtime=lambda *_: [runtime_release("3.14.0")],
    )

    def resolve(terms):
        return sorted({one for term in terms for one in select(term, RELEASES, False)})

    environments = SimpleNamespace(catalogue=catalogue, resolve=resolve, define=None)
    return Planner(load_project(folder), environments, Progress())


def check(model, executor, tf="2.22.0", baseline=None, waiver=None, **options):
    """The results of `check`, whose answer is under `check`."""
    releases = parse_terms([tf]), parse_terms([baseline]) if baseline else ()
    selection = Selection([model], *releases, CheckOptions(**options), waiver=waiver)
    return measure([selection], planner(model.parent), executor, Progress()).matrix
