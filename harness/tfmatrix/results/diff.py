"""What changed between two runs, in the cells and in what they ran on. Pure."""

from collections.abc import Iterator, Mapping

from packaging.version import Version

from tfmatrix.model.case import variant_name
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.versions import branch, release_order
from tfmatrix.results.changes import Change, Diff, Kind, OtherChange, Side
from tfmatrix.results.stored import CellResult, Matrix, StepResult
from tfmatrix.results.upgrade import comparable
from tfmatrix.steps.registry import STEPS

#: Drift below this is a few roundings of a float32, and comes and goes.
DRIFT_NOISE = 1e-6
_FACTS = {"python": "Python", "protobuf": "protobuf back end", "backend": "back end"}
_TENSORFLOW = ("tensorflow", "tensorflow-cpu", "tensorflow-gpu", "tf-nightly", "tf-nightly-cpu")


def diff(old: Matrix, new: Matrix) -> Diff:
    moved = _successors(old, new)
    newer = _newer_runtimes(old, new)
    waiting = {_key(cell, moved, newer): cell for cell in old.cells}
    changes, added = [], []
    other_changes: dict[OtherChange, None] = {}
    for cell in new.cells:
        earlier = waiting.pop(_key(cell, {}, {}), None)
        if earlier is None:
            added.append(cell.id)
        for step in cell.steps:
            before = earlier.step(step.step) if earlier else None
            around: tuple[OtherChange, ...] = ()
            if earlier and before:
                around = tuple(_other_changes(old, earlier, new, cell, step.step))
                other_changes |= dict.fromkeys(around)
            if kind := _kind(before, step):
                changes.append(
                    Change(
                        kind=kind,
                        cell=cell.id,
                        case=cell.case,
                        variant=cell.variant,
                        step=step.step,
                        before=_side(earlier, before) if earlier and before else None,
                        after=_side(cell, step),
                        also_changed=around,
                    )
                )
    return Diff(
        changes=tuple(sorted(changes, key=lambda change: list(Kind).index(change.kind))),
        environment=tuple(other_changes),
        releases=moved,
        added=tuple(added),
        removed=tuple(cell.id for cell in waiting.values()),
    )


def _successors(old: Matrix, new: Matrix) -> dict[str, str]:
    """Pair each release that is gone with the nightly or the patch that replaces it."""
    before, after = (
        {r for c in m.cells for r in (c.writer, c.via, c.reader) if r} for m in (old, new)
    )
    gone, came = before - after, after - before
    if len(gone) == len(came) == 1 and len({cell.reader for cell in new.cells}) == 1:
        return {gone.pop(): came.pop()}

    def newest(names: set[str]) -> dict[object, str]:
        versions = sorted((Version(name), name) for name in names)
        return {version.is_devrelease or branch(version): name for version, name in versions}

    replaced, successors = newest(gone), newest(came)
    return {replaced[line]: successors[line] for line in replaced if line in successors}


def _newer_runtimes(old: Matrix, new: Matrix) -> dict[tuple[str, str], str]:
    """Pair a runtime's newest release that is gone with the newest that has come."""
    before, after = ({pair for c in m.cells for pair in c.asked.items()} for m in (old, new))
    gone, came = (
        dict(sorted(pairs, key=lambda pair: release_order(pair[1])))
        for pairs in (before - after, after - before)
    )
    return {(name, version): came[name] for name, version in gone.items() if name in came}


def _key(
    cell: CellResult, moved: Mapping[str, str], newer: Mapping[tuple[str, str], str]
) -> tuple[str, ...]:
    releases = (cell.writer, cell.via or "", cell.reader)
    labels = cell.variant | {name: newer.get((name, v), v) for name, v in cell.asked.items()}
    name = variant_name(cell.case, labels)
    return (name, cell.device, *(moved.get(release, release) for release in releases))


def change_of_outcome(was: Outcome, now: Outcome) -> Kind | None:
    """Name the change between two measured outcomes, if they differ."""
    if was is now:
        return None
    if was is Outcome.OK:
        return Kind.NEW_FAILURE
    return Kind.FIX if now is Outcome.OK else Kind.CHANGED_OUTCOME


def _kind(before: StepResult | None, after: StepResult) -> Kind | None:
    was, now = before.outcome if before else None, after.outcome
    if now is Outcome.BROKEN:
        return None if was is now else Kind.UNRESOLVED
    if before is None or not before.outcome.measured:
        # With nothing to compare with, a failure is news only if nobody expected it.
        if now.failed and after.verdict.surprising:
            return Kind.NEW_FAILURE
        return Kind.NOW_MEASURED if before and now.measured else None
    if not now.measured:
        return Kind.NO_LONGER_MEASURED
    if changed := change_of_outcome(before.outcome, now):
        return changed
    if now.failed:
        same = (before.message, before.phase) == (after.message, after.phase)
        return None if same else Kind.CHANGED_MESSAGE
    return (
        Kind.NEW_DRIFT if (after.drift or 0) > max(DRIFT_NOISE, 2 * (before.drift or 0)) else None
    )


def _side(cell: CellResult, step: StepResult) -> Side:
    return Side(
        release=cell.release_for(step.step),
        outcome=step.outcome,
        message=step.message,
        drift=step.drift,
    )


def _other_changes(
    old: Matrix, earlier: CellResult, new: Matrix, cell: CellResult, step: str
) -> Iterator[OtherChange]:
    """Everything but TensorFlow itself that differs around a step."""
    if runtime := step in STEPS and STEPS[step].line:
        was, now = ((one.runtimes or {}).get(runtime.name) for one in (earlier, cell))
        yield from _differs("runtime", runtime.title, was, now)
    for job in sorted((earlier.versions or {}).keys() & (cell.versions or {}).keys()):
        numbers = (str((one.versions or {})[job]) for one in (earlier, cell))
        yield from _differs("tfmatrix", f"version of {job}", *numbers)
    if old.run and new.run:
        for what in ("cpu", "gpu", "tfmatrix"):
            yield from _differs("machine", what, getattr(old.run, what), getattr(new.run, what))
    if cell.case in old.cases and cell.case in new.cases:
        digests = old.cases[cell.case].digest, new.cases[cell.case].digest
        if comparable(*digests):
            # A cell's digest covers more: the files beside its case, and its limits.
            finer = earlier.digest and cell.digest and earlier.runtimes == cell.runtimes
            if finer and digests[0] == digests[1]:
                digests = earlier.digest, cell.digest
            yield from _differs(cell.case, "case", *digests)
    if cell.device in old.devices and cell.device in new.devices:
        settings = (m.devices[cell.device].model_dump_json(exclude_none=True) for m in (old, new))
        yield from _differs(cell.device, "device", *settings)
    for name in dict.fromkeys(("save", step)):  # what wrote the model counts too
        steps = earlier.step(name), cell.step(name)
        if not (steps[0] and steps[1]):
            continue
        before, after = (result.environments or () for result in steps if result)
        for one, other in zip(before, after, strict=False):
            a, b = old.environments.get(one), new.environments.get(other)
            if a is None or b is None or a.name.split()[:1] != b.name.split()[:1]:
                continue
            for key, what in _FACTS.items():
                yield from _differs(b.name, what, getattr(a, key), getattr(b, key))
            if a.image and b.image and a.packages == b.packages:
                yield from _differs(b.name, "image", a.image, b.image)
            for package in sorted({*a.packages, *b.packages} - {*_TENSORFLOW}):
                yield from _differs(b.name, package, *(env.packages.get(package) for env in (a, b)))


def _differs(where: str, what: str, before: str | None, after: str | None) -> Iterator[OtherChange]:
    if before != after:
        yield OtherChange(where=where, what=what, before=before, after=after)
