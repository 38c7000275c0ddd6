"""Measure settled signatures on their targets, and hand the cells to the judge as evidence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from tfmatrix.judge.claims import Pair
from tfmatrix.judge.model import Evidence, judge_model, pending
from tfmatrix.model.plan import Cell
from tfmatrix.model.records import CellRecord
from tfmatrix.results.answers import ModelAnswer
from tfmatrix.results.folder import Collected
from tfmatrix.results.stored import CellResult
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.steps.registry import LOADERS
from tfmatrix.usermodels.baselines import Baseline

#: A signature on a target, and the cells that were measured of it.
Measured = tuple[Baseline, Pair]


class Comparison:
    """Holds all the cells of one command, so that none is measured twice."""

    def __init__(self, planner: Planner, executor: Executor) -> None:
        self._planner, self._executor = planner, executor
        self.cells: dict[str, Cell] = {}
        self._records: dict[str, CellRecord] = {}

    def measure(
        self, found: Sequence[Baseline], cell_of: Callable[[Baseline], Cell]
    ) -> list[Measured]:
        """`cell_of` gives a signature's cell on its target. The baseline runs the same steps."""
        planned = [(one, cell) for one in found for cell in self._with_controls(one, cell_of(one))]
        # A control comes first, since a target that is its own baseline has the same id.
        cells = (c for _, cell in planned for c in (cell.control, cell) if c)
        new = {cell.id: cell for cell in cells if cell.id not in self.cells}
        if new:
            self.cells |= new
            self._records |= self._executor.execute(list(new.values()), len(found))
        results = {cell.id: cell for cell in self.collect().matrix.cells} if planned else {}

        def result_of(one: Baseline, cell: Cell | None) -> CellResult:
            assert cell is not None
            return replace(
                results[cell.id],
                inputs=one.inputs.source if one.uses_inputs else None,
                calls=one.record.calls if one.runs else None,
                rows=one.record.rows if one.runs else None,
                reach=one.reach,
            )

        return [
            (
                one,
                Pair(result_of(one, cell.control), result_of(one, cell), **one.entry_point.demands),
            )
            for one, cell in planned
        ]

    def collect(self) -> Collected:
        return self._executor.collect(list(self.cells.values()), self._records, pending)

    def _with_controls(self, one: Baseline, cell: Cell) -> Iterable[Cell]:
        runtimes, selection = self._planner.runtimes, one.entry_point.selection
        wanted = cell.steps.keys() & selection.only or set(cell.steps)
        if wanted.isdisjoint(LOADERS):  # the judge needs to know whether the model runs at all
            wanted.add(cell.case.format.loader)
        steps = {name: source for name, source in cell.steps.items() if name in wanted}
        (control,) = runtimes.cells(one.control(self._planner.project), {})
        for target in runtimes.cells(cell, runtimes.named(selection.options.runtimes)):
            same = one.entry_point.successor is None  # another model may have other loaders
            yield replace(
                target, steps=steps, control=replace(control, steps=steps) if same else control
            )


def answers_for(
    measured: Iterable[Measured], same_model: bool = True
) -> dict[tuple[str, str], ModelAnswer]:
    """The judge's answer for each model and release."""
    groups: dict[tuple[str, str], list[Measured]] = {}
    for one, pair in measured:
        groups.setdefault((pair.target.case, pair.target.reader), []).append((one, pair))
    answers = {}
    for key, group in groups.items():
        one, pairs = group[0][0], [pair for _, pair in group]
        same = one.is_no_move and same_model
        options = one.entry_point.selection.options
        evidence = Evidence(
            pairs, one.candidate.origin, same, one.passed_over, options.max_accuracy_drop
        )
        read = [data for own, _ in group for data in own.entry_point.data_read(own.inputs)]
        unfed = options.inputs and not any(own.entry_point.given for own, _ in group)
        about = {
            "against": options.against,
            "data": tuple(data for i, data in enumerate(read) if data not in read[:i]) or None,
            "took_no_inputs": bool(unfed) or None,
        }
        answers[key] = judge_model(evidence).model_copy(update=about)
    return answers
