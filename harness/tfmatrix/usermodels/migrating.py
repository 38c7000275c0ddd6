"""Rewrite settled models for Keras 3, or for serving alone, and prove each result."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from tfmatrix.errors import BadInput, Fault
from tfmatrix.formats.discovery import find_models
from tfmatrix.jobs.job import JobKind
from tfmatrix.jobs.step import PREDICT, SERVE, TRAIN, Task
from tfmatrix.model.case import installed_only
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import StepRecord
from tfmatrix.model.release import KERAS
from tfmatrix.model.versions import branch, parse_terms
from tfmatrix.results.answers import Answer
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.steps.attempt import Attempt
from tfmatrix.usermodels import successors
from tfmatrix.usermodels.baselines import Baseline, cell_of
from tfmatrix.usermodels.building import imported
from tfmatrix.usermodels.candidates import stated
from tfmatrix.usermodels.comparison import tasks_in
from tfmatrix.usermodels.entry_points import NO_INPUTS, EntryPoint
from tfmatrix.usermodels.finding import find_entry_points
from tfmatrix.usermodels.originals import Original
from tfmatrix.usermodels.proving import Proof, prove
from tfmatrix.words import listed
from tfmatrix.worker.migration.messages import MIGRATED, Change, Rewritten

_READ = JobKind("migrate.read", 1, "migration.reading.run", ("model",))
_WRITE = JobKind("migrate.write", 3, "migration.writing.run", ())
_EXPORT = JobKind("migrate.export", 1, "migration.serving.run", ("model",))
#: The rules are for the layers of this release, which also reads what the older ones wrote.
_LAST_KERAS_2, _OLDEST_READER = "2.15", (2, 6)
_UNCHANGED = Rewritten((), (), ())


@dataclass(frozen=True)
class Migration:
    """A rewritten model in the store, or why there is none."""

    original: Original
    #: `predict` for a Keras file, and `serve` for bare signatures.
    use: str
    path: Path | None = None
    rewritten: Rewritten = _UNCHANGED
    proof: Proof | None = None
    #: A fault of ours, or the lack of a baseline, has stopped it.
    is_unresolved: bool = False

    @property
    def proven(self) -> bool:
        return self.proof is not None and self.proof.holds_for(self.use)

    @property
    def lost(self) -> Mapping[str, Sequence[Change]]:
        """By use, what the original has for it and the new model lacks."""
        model = self.original.main.entry_point.model
        names = sorted({name for graph in model.outline.graphs for name in graph.signatures})
        others = [name for name in names if name != self.original.main.entry_point.signature]
        words = f"a Keras file has no signatures, so it lacks {listed(others)}"
        found = {TRAIN: self.rewritten.lost, SERVE: [Change(model.name, words)] * bool(others)}
        asked = self.original.target.options.uses or (SERVE, TRAIN)
        return {
            use: one for use, one in found.items() if one and use in asked and self.use != SERVE
        }

    @property
    def uses(self) -> dict[str, Answer]:
        found = dict(self.proof.answer.uses or {}) if self.proof else {}
        return found | dict.fromkeys(self.lost, Answer.UNSAFE) if found else {}

    @property
    def answer(self) -> Answer:
        if self.proof:
            return Answer.gravest(self.uses.values())
        return Answer.UNKNOWN if self.is_unresolved else Answer.UNSAFE


class Migrator:
    """Rewrites many models side by side, and then proves them together."""

    def __init__(self, planner: Planner, executor: Executor, retry: Progress | None = None) -> None:
        """`retry` is the progress of a command that has already counted these models' tasks."""
        self._planner, self._executor, self._retry = planner, executor, retry

    def to_keras_3(self, originals: Sequence[Original]) -> list[Migration]:
        return self._proven(originals, PREDICT, self._rebuilt)

    def for_serving(self, originals: Sequence[Original]) -> list[Migration]:
        return self._proven(originals, SERVE, self._exported)

    def _proven(
        self, originals: Sequence[Original], use: str, rewrite: Callable[[Migration], Migration]
    ) -> list[Migration]:
        def attempt(original: Original) -> Migration:
            found, main = Migration(original, use), original.main
            if not main.runs:
                why = f"it does not run on its baseline {main.release}: {main.message}"
                hint = " If it has custom classes, name their code with --baseline-import."
                return _stopped(found, why + hint * (not main.loads), is_unresolved=True)
            try:
                return rewrite(found)
            except Fault as fault:
                return _stopped(found, str(fault), is_unresolved=True)

        threads = ThreadPoolExecutor(self._executor.slots)
        with contextlib.ExitStack() as stack:
            stack.callback(threads.shutdown, wait=False, cancel_futures=True)
            stack.enter_context(self._executor.warm())
            found, signatures = list(threads.map(attempt, originals)), {}
            for place, one in enumerate(found):
                try:
                    signatures[place] = self._with_successors(one)
                except BadInput as error:
                    found[place] = _stopped(
                        one, f"it cannot be compared: {error.problems[0].cause}"
                    )
            every = [one for own in signatures.values() for one in own]
            if self._retry:
                self._retry.taken_back(tasks_in(every))
            proofs = prove(every, self._cell, self._planner, self._executor) if every else {}
        for place, own in signatures.items():
            for first in own[:1]:
                key = first.entry_point.model.name, str(first.reader), first.setup.keras
                found[place] = replace(found[place], proof=proofs[key])
        return found

    def _rebuilt(self, found: Migration) -> Migration:
        read = self._on_baseline(found.original.main).run(_READ, None)
        if read.outcome is not Outcome.OK:
            return _failed(found, "Keras does not load it on its baseline", read)
        written = self._on_target(found.original).run(_WRITE, None, **read.products)
        if written.outcome is not Outcome.OK:
            return _failed(found, "it could not be built on Keras 3", written)
        rewritten = written.finding(Rewritten)
        folder = (
            None if rewritten.blockers else self._executor.jobs.folder(written.products["model"])
        )
        return replace(found, path=folder and folder / MIGRATED, rewritten=rewritten)

    def _exported(self, found: Migration) -> Migration:
        task = self._task(found.original.main.control(self._planner.project))
        record = task.run(_EXPORT, task.reading)
        if record.outcome is not Outcome.OK:
            return _failed(found, "it could not be exported", record)
        return replace(found, path=self._executor.jobs.folder(record.products["model"]))

    def _task(self, cell: Cell) -> Task:
        return Attempt(cell, self._executor.jobs).task(cell.case.format.loader)

    def _on_baseline(self, main: Baseline) -> Task:
        if branch(main.release.version) < _OLDEST_READER:
            (release,) = self._planner.resolve(parse_terms([_LAST_KERAS_2]))
            main = replace(main, candidate=stated(main.entry_point.model.outline, release)[0])
        return self._task(main.control(self._planner.project))

    def _on_target(self, original: Original) -> Task:
        """The target as it will load the new file, which needs nothing of Keras 2."""
        main, (imports, modules) = original.main, imported(original.target.options)
        model = main.entry_point.model
        entry_point = replace(
            main.entry_point,
            model=replace(model, outline=replace(model.outline, keras=None)),
            selection=original.target,
            packages=(),
            imports=imports,
            modules=modules,
        )
        assert main.reader is not None
        case = entry_point.case(NO_INPUTS, entry_point.needs(main.reader, main.setup))
        cell = cell_of(entry_point, case, main.reader, main.reader, self._planner.project)
        runtimes = self._planner.runtimes
        asked = runtimes.exactly({KERAS.name: main.setup.keras}) if main.setup.keras else {}
        (cell,) = runtimes.cells(replace(cell, steps={case.format.loader: SAVE}), asked)
        return self._task(cell)

    def _with_successors(self, found: Migration) -> list[Baseline]:
        if found.path is None:
            return []
        original, folder = found.original, self._executor.new_folder
        own = original.signatures if found.use == SERVE else [original.main]
        (model,) = find_models([found.path], folder()).models
        options = original.target.options.model_copy(update={"inputs": (), "uses": ()})
        if found.use == SERVE:  # bare signatures need no layer's code, but may need a package's ops
            options = options.model_copy(update={"imports": installed_only(options.imports)})
        model = replace(model, name=original.main.entry_point.model.name)
        new = find_entry_points([model], replace(original.target, options=options), folder, False)
        trains = found.use == PREDICT and TRAIN in (original.target.options.uses or [TRAIN])
        paired = {
            (one.tags, one.signature): _training(one, trains)
            for one in successors.paired([one.entry_point for one in own], new)
        }
        return [
            replace(one, entry_point=paired[key])
            for one in own
            if (key := (one.entry_point.tags, one.entry_point.signature)) in paired
        ]

    def _cell(self, one: Baseline) -> Cell:
        return one.cell(self._planner.project, model="migrated")


def _training(entry_point: EntryPoint, trains: bool) -> EntryPoint:
    assert entry_point.successor is not None
    return replace(entry_point, successor=replace(entry_point.successor, trains=trains))


def _stopped(found: Migration, words: str, is_unresolved: bool = False) -> Migration:
    blocker = Change(found.original.main.entry_point.model.name, words)
    rewritten = replace(found.rewritten, blockers=[blocker])
    return replace(found, path=None, rewritten=rewritten, is_unresolved=is_unresolved)


def _failed(found: Migration, words: str, record: StepRecord) -> Migration:
    return _stopped(found, f"{words}: {record.message}", not record.outcome.measured)
