"""Measure settled signatures on their targets, and hand the cells to the judge as evidence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from packaging.version import Version

from tfmatrix.judge.claims import Pair
from tfmatrix.judge.model import Evidence, judge_model, pending
from tfmatrix.model.plan import READ, Cell
from tfmatrix.model.records import CellRecord
from tfmatrix.model.release import KERAS
from tfmatrix.model.versions import branch_name
from tfmatrix.results.answers import ModelAnswer
from tfmatrix.results.folder import Collected
from tfmatrix.results.stored import CellResult, Matrix
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.steps.registry import LOADERS
from tfmatrix.usermodels.baselines import Baseline
from tfmatrix.usermodels.entry_points import KERAS_2_VARIABLES, uses_of

#: A signature on a target, and the cells that were measured of it.
Measured = tuple[Baseline, Pair]
#: A model, a release, and any Keras that was named for it.
TargetKey = tuple[str, str, str | None]


class Comparison:
    """Holds all the cells of one command, so that none is measured twice."""

    def __init__(self, planner: Planner, executor: Executor) -> None:
        self._planner, self._executor = planner, executor
        self.cells: dict[str, Cell] = {}
        self.records: dict[str, CellRecord] = {}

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
            self.records |= self._executor.execute(list(new.values()), tasks_in(found))
        own = {c.id: self.cells[c.id] for _, cell in planned for c in (cell.control, cell) if c}
        matrix = self._executor.collect(list(own.values()), self.records, pending).matrix
        results = {cell.id: cell for cell in matrix.cells}

        def result_of(one: Baseline, cell: Cell) -> CellResult:
            return replace(
                results[cell.id],
                inputs=one.inputs.source if one.uses_inputs else None,
                calls=one.record.calls if one.runs else None,
                rows=one.record.rows if one.runs else None,
                reach=one.reach,
            )

        def pair_of(one: Baseline, cell: Cell) -> Pair:
            assert cell.control is not None
            versions = (_versions(side, results[side.id], matrix) for side in (cell.control, cell))
            sides = result_of(one, cell.control), result_of(one, cell)
            return Pair(
                *sides, **one.entry_point.demands, versions=(next(versions), next(versions))
            )

        return [(one, pair_of(one, cell)) for one, cell in planned]

    def collect(self) -> Collected:
        return self._executor.collect(list(self.cells.values()), self.records, pending)

    def _with_controls(self, one: Baseline, cell: Cell) -> Iterable[Cell]:
        runtimes, selection = self._planner.runtimes, one.entry_point.selection
        wanted = cell.steps.keys() & selection.only or set(cell.steps)
        if wanted.isdisjoint(LOADERS):  # the judge needs to know whether the model runs at all
            wanted.add(cell.case.format.loader)
        steps = {name: source for name, source in cell.steps.items() if name in wanted}
        plain = one.control(self._planner.project)
        asked = {**runtimes.named(selection.options.runtimes)}
        asked.pop(KERAS.name, None)
        asked |= runtimes.exactly({KERAS.name: one.setup.keras}) if one.setup.keras else {}
        for target in runtimes.cells(cell, asked):
            same = one.entry_point.successor is None  # another model may have other loaders
            (control,) = runtimes.cells(plain, runtimes.shared_with(target) if same else {})
            yield replace(
                target, steps=steps, control=replace(control, steps=steps) if same else control
            )


def tasks_in(found: Iterable[Baseline]) -> int:
    """A signature on a release is one task, however many releases of Keras it is tried with."""
    return len({(id(one.entry_point), one.reader) for one in found})


def _versions(cell: Cell, result: CellResult, matrix: Matrix) -> dict[str, str]:
    """The releases of TensorFlow, Keras, numpy and Python that loaded a cell's model."""
    used = (s.environments[-1] for s in result.steps if s.environments and s.step in LOADERS)
    env = next((matrix.environments[name] for name in used), None)
    found: dict[str, str | None] = {"tensorflow": result.reader}
    if env:
        legacy = (
            KERAS_2_VARIABLES.items() <= cell.variables(READ).items() and "tf-keras" in env.packages
        )
        found["keras"] = env.packages.get("tf-keras" if legacy else "keras")
        found["numpy"] = env.packages.get("numpy")
        found["python"] = env.python and branch_name(Version(env.python))
    found["keras"] = result.asked.get(KERAS.name) or found.get("keras")
    return {name: version for name, version in found.items() if version}


def by_target(measured: Iterable[Measured]) -> dict[TargetKey, list[Measured]]:
    groups: dict[TargetKey, list[Measured]] = {}
    for one, pair in measured:
        key = pair.target.case, pair.target.reader, one.setup.keras
        groups.setdefault(key, []).append((one, pair))
    return groups


def answers_for(
    measured: Iterable[Measured], same_model: bool = True
) -> dict[TargetKey, ModelAnswer]:
    """The judge's answer for each model on each target."""
    answers = {}
    for key, group in by_target(measured).items():
        one, pairs = group[0][0], [pair for _, pair in group]
        same = one.is_no_move and same_model
        options = one.entry_point.selection.options
        uses = [use for use in options.uses if use in uses_of(one.entry_point.checked)]
        evidence = Evidence(
            pairs, one.candidate.origin, same, one.passed_over, options.max_accuracy_drop, uses
        )
        assert one.reader is not None
        own_packages = (package.on(one.reader.version) for package in one.entry_point.packages)
        pins = (*one.setup.needed, *(pin for package in own_packages for pin in package.needs))
        read = [data for own, _ in group for data in own.entry_point.data_read(own.inputs)]
        unfed = options.inputs and not any(own.entry_point.given for own, _ in group)
        about = {
            "against": options.against,
            "as_of": str(one.setup.day) if one.setup.day else None,
            "needed_pins": pins or None,
            "data": tuple(data for i, data in enumerate(read) if data not in read[:i]) or None,
            "took_no_inputs": bool(unfed) or None,
        }
        answers[key] = judge_model(evidence).model_copy(update=about)
    return answers
