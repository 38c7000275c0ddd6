"""Find, for each model and target, a baseline that runs it and inputs that reach all of it."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

from packaging.version import Version

from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.model.case import variant_name
from tfmatrix.model.outcomes import SAVE
from tfmatrix.model.plan import Cell
from tfmatrix.model.project import Project
from tfmatrix.model.records import CellRecord
from tfmatrix.model.release import Release
from tfmatrix.model.versions import branch, parse_terms
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.usermodels import installs
from tfmatrix.usermodels.baselines import Baseline, cell_of, has_run, labelled, needs_on
from tfmatrix.usermodels.candidates import Candidate, candidates, stated
from tfmatrix.usermodels.entry_points import NO_INPUTS, EntryPoint, Inputs
from tfmatrix.usermodels.request import Selection

#: How the bytecode of another Python fails.
_OTHER_BYTECODE = re.compile(r"marshal|unknown opcode|SystemError|EOFError|code\(\)|^SIG")


@dataclass
class _Search:
    """The search for one model's baseline on one target, which all its signatures share."""

    entry_points: list[EntryPoint]
    reader: Release | None
    waiting: list[Candidate]
    tried: list[list[Baseline]] = field(default_factory=list)
    _other_pythons: list[Candidate] = field(default_factory=list)

    @property
    def done(self) -> bool:
        if not (self.waiting and self.tried):
            return not self.waiting
        last = self.tried[-1]
        # If its own writer loads it and no input runs, the inputs are at fault, not the release.
        hopeless = _wrote(last[0]) or not any(
            entry_point.signature for entry_point in self.entry_points
        )
        return any(one.runs or one.refused or one.unfit or (one.loads and hopeless) for one in last)

    def next_candidate(self, planner: Planner) -> Candidate:
        """Stored bytecode runs only on the Python that wrote it, which no file names."""
        entry_point, waiting = self.entry_points[0], self.waiting.pop(0)
        found = installs.with_python(entry_point, waiting, self.reader, planner)
        is_open = not (self.tried or entry_point.selection.options.python)
        if is_open and entry_point.model.outline.has_bytecode:
            pythons = installs.pythons_of(found.release)
            others = (python for python in pythons if python != (found.python or pythons[0]))
            self._other_pythons = [replace(found, python=python) for python in others]
        return found

    def try_other_pythons(self) -> None:
        if any(_OTHER_BYTECODE.search(one.message) for one in self.tried[-1] if not one.runs):
            self.waiting, self._other_pythons = [*self._other_pythons, *self.waiting], []

    @property
    def best(self) -> list[Baseline]:
        chosen = max(self.tried, key=_merit)
        others = {str(one[0].candidate): one for one in self.tried[: self.tried.index(chosen)]}
        others.pop(str(chosen[0].candidate), None)
        passed_over = tuple(_why_not(name, one) for name, one in others.items())
        return [replace(one, passed_over=passed_over) for one in chosen]


def readers_of(selection: Selection, planner: Planner) -> list[Release]:
    return planner.resolve(selection.tf or parse_terms(["latest"]))


def candidates_for(
    entry_point: EntryPoint, reader: Release | None, planner: Planner
) -> list[Candidate]:
    if named := planner.one_release(entry_point.selection.baseline, "--baseline"):
        return stated(entry_point.model.outline, named)
    outline, published = entry_point.model.outline, planner.published()
    if (said := outline.pinned_tf or outline.written_by) and Version(said).is_devrelease:
        published = planner.published(nightlies=True) + published
    if found := candidates(outline, reader, published):
        return found
    cause = (
        f"the index has no release but {reader} that {entry_point.model.name} can be compared with"
    )
    raise Fault(cause, "Name the one that you run now with --baseline.")


def announce(entry_points: Sequence[EntryPoint], planner: Planner, executor: Executor) -> None:
    """Count three tasks for each signature on each release: inputs, baseline and target.

    A second baseline, a remedy and timing are part of those tasks, so the total never grows.
    """
    executor.announce(
        3 * sum(len(readers_of(entry_point.selection, planner)) for entry_point in entry_points)
    )


def settle(
    entry_points: Sequence[EntryPoint],
    planner: Planner,
    executor: Executor,
    for_a_search: bool = False,
    counted: bool = False,
    choose: Callable[[EntryPoint, Release | None, Planner], list[Candidate]] = candidates_for,
) -> list[Baseline]:
    """A baseline for each signature on each of its targets, or one in all for a search.

    With `counted`, the caller has announced the tasks.
    """
    models: dict[str, list[EntryPoint]] = {}
    for entry_point in entry_points:
        models.setdefault(entry_point.model.name, []).append(entry_point)
    searches = [
        _Search(own, reader, _with_bare(own[0], choose(own[0], reader, planner)))
        for own in models.values()
        for reader in ([None] if for_a_search else [*readers_of(own[0].selection, planner)])
    ]
    for search in searches:
        if search.reader:
            installs.refuse_impossible(search.entry_points[0], search.reader, planner)
    with executor.warm():
        while open_ := [search for search in searches if not search.done]:
            chosen = [search.next_candidate(planner) for search in open_]
            pairs = [(t, one) for s, one in zip(open_, chosen, strict=True) for t in s.entry_points]
            tasks = 0 if open_[0].tried or not counted else len(pairs)
            reader = open_[0].reader if tasks else None
            found = iter(_try(pairs, reader, planner.project, executor, tasks))
            for search, one in zip(open_, chosen, strict=True):
                search.tried.append(
                    [Baseline(t, search.reader, one, *next(found)) for t in search.entry_points]
                )
                search.try_other_pythons()
            _refuse_unfit(searches)
    order = {id(entry_point): place for place, entry_point in enumerate(entry_points)}
    settled = (one for s in searches for one in _on_targets(s.best, planner, executor))
    return sorted(settled, key=lambda one: order[id(one.entry_point)])


def _on_targets(found: list[Baseline], planner: Planner, executor: Executor) -> list[Baseline]:
    first = found[0]
    if first.reader is None:
        return found
    owner = (
        first.entry_point.successor.entry_point
        if first.entry_point.successor
        else first.entry_point
    )
    setups = installs.targets(owner, first.candidate, first.reader, planner, executor.is_local)
    return [replace(one, setup=setup) for one in found for setup in setups]


def _with_bare(entry_point: EntryPoint, found: Sequence[Candidate]) -> list[Candidate]:
    """A package that is meant for the new release may not exist, or import, on an old one."""
    ways = (replace(one, bare=bare) for one in found for bare in (False, True))
    return [
        w
        for w in ways
        if not w.bare or needs_on(entry_point, w) != needs_on(entry_point, replace(w, bare=False))
    ]


def _try(
    pairs: Sequence[tuple[EntryPoint, Candidate]],
    reader: Release | None,
    project: Project,
    executor: Executor,
    tasks: int,
) -> list[tuple[Inputs, CellRecord, tuple[Cell, ...]]]:
    """Search for each signature's inputs on its candidate, and run them through the loaders.

    `reader` is the release on which the first of them will run next, if that is known.
    """

    def cell(entry_point: EntryPoint, one: Candidate, inputs: Inputs, **labels: str) -> Cell:
        case = entry_point.case(inputs, needs_on(entry_point, one), loaders_only=True)
        case = labelled(
            case,
            **labels,
            pins=" ".join(one.pins),
            packages="without" * one.bare,
            python=one.python or "",
        )
        return cell_of(entry_point, case, one.release, one.release, project)

    def run(cells: Sequence[Cell], tasks: int = tasks) -> dict[str, CellRecord]:
        return executor.execute_all(list({one.id: one for one in cells}.values()), tasks)

    def search(entry_point: EntryPoint, one: Candidate) -> Cell:
        plain = cell(entry_point, one, entry_point.unexplored, search="inputs")
        case, loader = replace(plain.case, datasets=entry_point.datasets), next(iter(plain.steps))
        return replace(plain, case=case, steps={loader: SAVE}, exploring=entry_point.exploring)

    searches = {i: search(*pair) for i, pair in enumerate(pairs) if pair[0].signature}
    explored = run(list(searches.values()))
    inputs = [
        entry_point.inputs_from(*explored[searches[i].id].steps.values())
        if i in searches
        else NO_INPUTS
        for i, (entry_point, _) in enumerate(pairs)
    ]
    trials = [cell(*pair, own) for pair, own in zip(pairs, inputs, strict=True)]
    trials = _sharing_loads(pairs, trials)
    if reader:
        first, setup = pairs[0][0], installs.plain_target(pairs[0][0], reader, pairs[0][1].python)
        case = first.case(NO_INPUTS, first.needs(reader, setup))
        if reader != pairs[0][1].release:
            executor.expect(cell_of(first, case, reader, reader, project))
    # The other loaders are tried only where the first does not run the model.
    records = run([replace(t, steps={next(iter(t.steps)): SAVE}, is_trial=True) for t in trials])
    records |= run([t for t in trials if not any(map(has_run, records[t.id].steps.values()))], 0)
    return [(own, records[t.id], t.together) for own, t in zip(inputs, trials, strict=True)]


def _sharing_loads(
    pairs: Sequence[tuple[EntryPoint, Candidate]], trials: Sequence[Cell]
) -> list[Cell]:
    """Tell each signature of a model without state which others its load can serve."""
    groups: dict[Hashable, dict[str, Cell]] = {}
    for (entry_point, candidate), cell in zip(pairs, trials, strict=True):
        probed = cell.variant.exercise is None or cell.variant.exercise.taps
        if entry_point.keeps_nothing and cell.variant.calls and not probed:
            groups.setdefault((entry_point.model.name, entry_point.tags, candidate), {})[
                cell.id
            ] = cell
    together = {
        name: (*all_.values(),) for all_ in groups.values() for name in all_ if len(all_) > 1
    }
    return [replace(cell, together=together.get(cell.id, ())) for cell in trials]


def _merit(signatures: Sequence[Baseline]) -> tuple[bool, ...]:
    return max((one.runs, one.refused, one.loads, one.measured) for one in signatures)


def _why_not(name: str, signatures: Sequence[Baseline]) -> str:
    one = max(signatures, key=lambda one: _merit([one]))
    what = (
        "does not run it"
        if one.loads
        else "does not load it"
        if one.measured
        else "could not be used"
    )
    return f"{name} {what}: {one.message}"


def _refuse_unfit(searches: Sequence[_Search]) -> None:
    """Stop if the user's inputs contradict every model that they are meant for."""
    fed = [search for search in searches if any(one.given for one in search.entry_points)]
    unfit = [[trial for trial in search.tried[-1] if trial.unfit] for search in fed]
    if unfit and all(unfit):
        trial = unfit[0][0]
        name = variant_name(trial.entry_point.model.name, trial.entry_point.labels)
        hint = "`tfmatrix inspect MODEL` lists each signature's inputs and outputs."
        raise BadInput(Problem(f"the inputs do not fit {name}: {trial.unfit}", hint))


def _wrote(trial: Baseline) -> bool:
    outline = trial.entry_point.model.outline
    writer = outline.pinned_tf or outline.written_by or outline.likely_writer
    return branch(Version(writer)) == branch(trial.release.version)
