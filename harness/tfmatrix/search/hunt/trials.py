"""Draw graphs, and run them through the real steps as cells of a case that exists for this run."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from tfmatrix.config.case import read_case
from tfmatrix.config.writing import CaseDraft
from tfmatrix.errors import Fault
from tfmatrix.jobs.job import Job, JobKind
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.plan import Cell, Sharing
from tfmatrix.model.records import CellRecord, StepRecord, differing
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Axes, Planner, with_sources
from tfmatrix.search.hunt.graph import Graph, Model
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker.messages import WrittenCall
from tfmatrix.worker.random_graphs.messages import GRAPHS, GRAPHS_FILE, Drawing, Node

GRAPHS_IN_A_MODEL = 8
GRAPHS_IN_A_DRAWING = 64
_TIMEOUT = 30
#: Ten times the usual, since a graph has up to ten ops in a row.
TOLERANCE = 1e-3
#: XLA refuses many graphs with these, and would then refuse the whole of a large model.
_OFTEN_REFUSED = {"boolean_mask", "dynamic_slice"}
#: A model that ends so says nothing of each of its graphs.
_NOT_OF_EACH = (Outcome.BLOCKED, Outcome.BROKEN)
#: A release that gives a tensor a garbled shape breaks our code on a graph or two. A fault of the
#: machine breaks it on more models than this.
_MOST_BROKEN = 32
_DRAW = JobKind("draw", 3, "jobs.draw.run", ())
_EXPORT = """\
def export(path, source=""):
    names = {}
    exec(source, names)
    names["export"](path)
"""


class Trial(NamedTuple):
    """One graph in one step, on one of the cells that the hunt covers."""

    graph: Graph
    step: str
    #: An index into `Trials.columns`.
    column: int


class Ending(NamedTuple):
    """How a trial ended, and the key of its failure if it has one."""

    outcome: Outcome
    failure: str | None = None


def draft(title: str, module: str, steps: Sequence[str]) -> CaseDraft:
    """A case without its calls, whose steps compute as they would on any processor."""
    options = {step: exact for step in steps if (exact := STEPS[step].exact)}
    model = f"{module}.py:export"
    return CaseDraft(
        title=title, model=model, steps=steps, options=options, tolerance=TOLERANCE, calls=[]
    )


class Trials:
    """Tries graphs in shared processes. What they find is only a lead, until it is run alone."""

    def __init__(self, planner: Planner, executor: Executor, axes: Axes) -> None:
        self._executor, self._numbers, self._broken = executor, itertools.count(), 0
        folder = executor.new_folder()
        (folder / "graphs.py").write_text(_EXPORT)
        path = folder / "graphs.yaml"
        path.write_text(draft("Random graphs", "graphs", axes.steps).text())
        case = replace(read_case(path, planner.project), id="hunt", timeout=_TIMEOUT)
        #: A cell for each writer, reader and runtime, which graphs are put into.
        self.columns = planner.plan([case], axes)

    def draw(self, seed: int, numbers: range) -> list[Graph]:
        jobs, cell = self._executor.jobs, self.columns[-1]

        def some(first: int) -> list[Graph]:
            wanted = Drawing(seed, first, min(GRAPHS_IN_A_DRAWING, numbers.stop - first))
            record = jobs.run(Job(_DRAW, cell.spec(SAVE), wanted, {}, cell.limits))
            if record.outcome is not Outcome.OK:
                raise Fault(f"no graphs could be drawn on {cell.writer}: {record.message}")
            drawn = json.loads((jobs.folder(record.products[GRAPHS]) / GRAPHS_FILE).read_bytes())
            return [Graph.whole(n, [Node(**one) for one in g]) for n, g in enumerate(drawn, first)]

        with ThreadPoolExecutor(8) as pool:
            return [
                graph for part in pool.map(some, numbers[::GRAPHS_IN_A_DRAWING]) for graph in part
            ]

    def run(self, trials: Iterable[Trial], apart: bool = False) -> dict[Trial, Ending]:
        """A model that fails as a whole is halved, until the graph at fault is alone."""
        found: dict[Trial, Ending] = {}
        batches = list(_batches(trials, 1 if apart else GRAPHS_IN_A_MODEL))
        while batches:
            cells = [self._cell(batch) for batch in batches]
            records = self._executor.execute_all(cells)
            halves = []
            for batch, cell in zip(batches, cells, strict=True):
                outcomes = {step.outcome for step in records[cell.id].steps.values()}
                # A runtime that damages the memory of a shared process may abort our code in it.
                if Outcome.BROKEN in outcomes and batch.sharing is not Sharing.ALONE:
                    halves.append(batch._replace(sharing=Sharing.ALONE))
                    continue
                self._count_broken(records[cell.id].steps.values())
                known = dict(_outcomes(batch, records[cell.id]))
                found |= known
                if steps := tuple(s for s in batch.steps if batch.trial(0, s) not in known):
                    middle = len(batch.graphs) // 2
                    parts = [batch.graphs[:middle], batch.graphs[middle:]]
                    if Outcome.TIMEOUT in outcomes:  # each halving would wait as long again
                        parts = [[graph] for graph in batch.graphs]
                    halves += [_Batch(part, steps, batch.column) for part in parts]
            batches = halves
        return found

    def _count_broken(self, steps: Iterable[StepRecord]) -> None:
        """End the hunt if one model's steps are broken, and too many others' were."""
        if broken := next((one for one in steps if one.outcome is Outcome.BROKEN), None):
            self._broken += 1
            if self._broken > _MOST_BROKEN:
                raise Fault(f"{self._broken} models could not be measured: {broken.message}")

    def _cell(self, batch: "_Batch") -> Cell:
        cell, model = self.columns[batch.column], Model(batch.graphs)
        variant = replace(
            cell.variant,
            labels={"model": next(self._numbers), **cell.variant.labels},
            params={"source": model.source},
            calls=(WrittenCall(model.call["inputs"], model.call["outputs"]),),
            outputs=model.rules,
        )
        steps = with_sources(cell.steps, batch.steps)
        return replace(cell, variant=variant, steps=steps, sharing=batch.sharing)


class _Batch(NamedTuple):
    graphs: Sequence[Graph]
    steps: tuple[str, ...]
    column: int
    sharing: Sharing = Sharing.UNCONFIRMED

    def trial(self, index: int, step: str) -> Trial:
        return Trial(self.graphs[index], step, self.column)


def _batches(trials: Iterable[Trial], most: int) -> Iterator[_Batch]:
    steps: dict[tuple[Graph, int], dict[str, None]] = {}
    for trial in trials:
        steps.setdefault((trial.graph, trial.column), {})[trial.step] = None
    groups: dict[tuple[tuple[str, ...], int, int], list[Graph]] = {}
    for (graph, column), names in steps.items():
        size = min(most, 2) if _OFTEN_REFUSED.intersection(graph.ops) else most
        groups.setdefault((tuple(names), column, size), []).append(graph)
    for (wanted, column, size), graphs in groups.items():
        for start in range(0, len(graphs), size):
            yield _Batch(graphs[start : start + size], wanted, column)


def _outcomes(batch: _Batch, record: CellRecord) -> Iterator[tuple[Trial, Ending]]:
    """Each graph's outcome, in the steps whose record tells the graphs apart."""
    model = Model(batch.graphs)
    for step in batch.steps:
        one = record.steps[step]
        ending = Ending(one.outcome, one.failure)
        if one.outcome is Outcome.MISMATCH and (wrong := differing(one.outputs)):
            for index in range(len(batch.graphs)):
                failed = wrong.keys() & model.outputs_of(index)
                yield batch.trial(index, step), ending if failed else Ending(Outcome.OK)
        elif len(batch.graphs) == 1 or not (one.outcome.failed or one.outcome in _NOT_OF_EACH):
            yield from ((batch.trial(n, step), ending) for n in range(len(batch.graphs)))
