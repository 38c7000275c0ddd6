"""Turn measured failures into the fewest expectations that cover no release seen to pass. Pure."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from packaging.version import Version

from tfmatrix.judge.expectations import Failure, Point, applies, unexcused
from tfmatrix.model.case import Case, label_text
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.records import differing
from tfmatrix.model.release import KERAS, KERAS_LINES
from tfmatrix.model.versions import version_named
from tfmatrix.results.stored import CellResult
from tfmatrix.steps.registry import STEPS

MESSAGE_LENGTH = 90
_OF_RUNTIMES = {"runtime", *KERAS_LINES}
_NARROWERS = ("variant", "device", "writer", "runtime", *KERAS_LINES)


@dataclass(frozen=True)
class SeenStep:
    """One measured step of a run: where it ran, and how it ended."""

    point: Point
    ending: Failure
    #: An unpromised failure needs no expectation.
    excused: bool = False

    @property
    def outcome(self) -> Outcome:
        return self.ending.outcome

    @property
    def failure(self) -> tuple[str, str, str | None, str | None, tuple[str, ...]]:
        """What an entry says of the failure. Steps that agree in this share their entries."""
        ending = self.ending
        return self.point.step, str(self.outcome), ending.phase, _quote(ending), (*ending.outputs,)


def seen_steps(cells: Iterable[CellResult]) -> list[SeenStep]:
    """The steps of these cells that were measured. A `broken` one never was."""
    return [
        SeenStep(
            Point(
                step.step,
                Version(cell.release_for(step.step)),
                Version(cell.writer),
                cell.device,
                cell.labels,
                cell.runtimes or {},
            ),
            Failure(step.outcome, step.phase, step.message or "", differing(step.outputs)),
            excused=step.verdict is Verdict.UNPROMISED,
        )
        for cell in cells
        for step in cell.steps
        if step.outcome.measured
    ]


def propose(
    case: Case, measured: Sequence[SeenStep], elsewhere: Sequence[SeenStep] = ()
) -> tuple[list[dict[str, Any]], list[SeenStep]]:
    """The entries to add, and the failures that no entry could tell from a pass.

    `elsewhere` is what other runs saw. It can only keep a range from growing.
    """
    groups: dict[Hashable, list[SeenStep]] = defaultdict(list)
    measured = list(measured)
    for i, seen in enumerate(measured):
        if seen.outcome.failed and not seen.excused and (rest := _unexcused(case, seen)):
            measured[i] = replace(seen, ending=rest)
            groups[measured[i].failure].append(measured[i])
    current = {_exactly(seen.point) for seen in measured}
    evidence = [*measured, *(seen for seen in elsewhere if _exactly(seen.point) not in current)]
    entries, left = [], []
    for failures in groups.values():
        step, outcome, phase, message, _ = failures[0].failure
        others = [s for s in evidence if s.point.step == step and s.failure != failures[0].failure]
        scopes = _scopes(case, failures, others)
        if scopes is None:
            left += failures
        details = {"outcome": outcome, "phase": phase, "message": message}
        for scope, wrong in itertools.product(scopes or (), _wrong_outputs(failures)):
            entries.append(
                {"step": step, **scope, **{k: v for k, v in details.items() if v}, **wrong}
            )
    return entries, left


def _unexcused(case: Case, seen: SeenStep) -> Failure | None:
    """What the case's present expectations leave unexcused, so accepting twice adds nothing."""
    expected = [e for e in case.expectations_for(seen.point.labels) if applies(e, seen.point)]
    return unexcused(seen.ending, expected)


def _wrong_outputs(failures: Sequence[SeenStep]) -> list[dict[str, Any]]:
    """Tie a wrong answer to its outputs, and to the power of ten above twice their drift."""
    by_bound: dict[float | None, list[str]] = defaultdict(list)
    for key in failures[0].ending.outputs:
        drifts = [seen.ending.outputs[key].drift or 0.0 for seen in failures]
        bounded = min(drifts) > 0 and max(drifts) < 1e300
        power = math.ceil(math.log10(2 * max(drifts))) if bounded else None
        by_bound[None if power is None else float(f"1e{power}")].append(key)
    return [
        {"outputs": _short(keys), **({"max_drift": bound} if bound else {})}
        for bound, keys in by_bound.items()
    ] or [{}]


def _quote(failure: Failure) -> str | None:
    """The start of a message, without what changes from release to release."""
    if failure.outputs or failure.outcome in (Outcome.TIMEOUT, Outcome.OUT_OF_MEMORY):
        return None
    text = re.sub(r"^SIG\w+: (\S+:\d+\] )?", "", failure.message)
    if len(text) > MESSAGE_LENGTH:
        text = text[:MESSAGE_LENGTH].rpartition(" ")[0] or text[:MESSAGE_LENGTH]
    return text.strip() or None


def _value(point: Point, narrower: str) -> Any:
    if narrower == "variant":
        return tuple((key, label_text(value)) for key, value in point.labels.items())
    if narrower in KERAS_LINES:
        return tuple(pair for pair in point.runtimes.items() if pair[0] == narrower)
    if narrower == "runtime":
        runtime = STEPS[point.step].line
        return tuple(pair for pair in point.runtimes.items() if runtime and pair[0] == runtime.name)
    return point.device if narrower == "device" else point.writer


def _exactly(point: Point) -> Hashable:
    return point.step, point.release, *(_value(point, name) for name in _NARROWERS)


def _scopes(
    case: Case, failures: Sequence[SeenStep], others: Sequence[SeenStep]
) -> list[dict[str, Any]] | None:
    """Narrow by as little as tells the failures from everything else that was measured."""
    points = [seen.point for seen in failures]
    line = STEPS[points[0].step].line
    needed = {
        # Say nothing of variants, the plain device or own models that were not seen to fail.
        "variant": len({_value(point, "variant") for point in points}) < len(case.variants),
        "device": all(point.device != "cpu" for point in points),
        # TensorFlow's own copy of a runtime is not blamed for what only a release was seen to do.
        "runtime": bool(line and line.bundled) and all(_value(p, "runtime") for p in points),
        # Nor is a release of TensorFlow blamed for what it did with one Keras.
        KERAS.name: all(_value(point, KERAS.name) for point in points),
        "writer": not {p.release for p in points}
        <= {p.release for p in points if p.writer == p.release},
    }
    for count in range(len(_NARROWERS) + 1):
        for narrowers in itertools.combinations(_NARROWERS, count):
            if any(needed.get(name) and name not in narrowers for name in _NARROWERS):
                continue
            bad, sound = _by_part(failures, narrowers), _by_part(others, narrowers)
            if not all(_value(p, name) for name in _OF_RUNTIMES & {*narrowers} for p in points):
                continue  # an expectation cannot say that there is none
            if not any(_covered(bad[part], sound[part]) for part in bad):
                ranges = {part: tuple(_ranges(bad[part], sound[part])) for part in bad}
                return list(_merge(ranges, narrowers, [s.point for s in (*failures, *others)]))
    return None


def _by_part(
    seen: Iterable[SeenStep], narrowers: Sequence[str]
) -> dict[tuple[Any, ...], set[Version]]:
    parts: dict[tuple[Any, ...], set[Version]] = defaultdict(set)
    for one in seen:
        parts[tuple(_value(one.point, name) for name in narrowers)].add(one.point.release)
    return parts


def _covered(bad: set[Version], sound: set[Version]) -> bool:
    """An expectation for a release holds for local builds of it too."""
    return any(version in bad or Version(version.public) in bad for version in sound)


def _ranges(bad: set[Version], sound: set[Version]) -> Iterator[str]:
    for is_bad, group in itertools.groupby(sorted(bad | sound), key=bad.__contains__):
        run = list(group)
        if is_bad:
            yield str(run[0]) if len(run) == 1 else f"{run[0]}..{run[-1]}"


def _runtime_ranges(bad: set[str], sound: set[str]) -> list[str]:
    """A toolchain with a name of its own is part of no range."""
    versions = (set(filter(None, map(version_named, names))) for names in (bad, sound))
    return [*sorted(name for name in bad if not version_named(name)), *_ranges(*versions)]


def _merge(
    ranges: dict[tuple[Any, ...], tuple[str, ...]],
    narrowers: Sequence[str],
    points: Sequence[Point],
) -> Iterator[dict[str, Any]]:
    """Make one entry of parts that fail on the same releases, and differ in their last key only."""
    last_values: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
    for part, tf in ranges.items():
        named = dict(zip(narrowers, part, strict=True))
        labels = [(("variant", key), value) for key, value in named.pop("variant", ())]
        keys: list[tuple[Any, Any]] = [(None, None), *labels, *named.items()]
        *fixed, (last_key, last_value) = keys
        last_values[tf, tuple(fixed), last_key].append(last_value)
    all_writers = {point.writer for point in points}
    for (tf, same, last_key), differing_values in last_values.items():
        scope: dict[str, Any] = {"tf": _short(tf)}
        for key, values in [*((k, [v]) for k, v in same), (last_key, differing_values)]:
            if key == "writer":
                scope[key] = _short(list(_ranges(set(values), all_writers - set(values))))
            elif key in _OF_RUNTIMES:
                name, bad = values[0][0][0], {release for ((_, release),) in values}
                seen = {point.runtimes[name] for point in points if name in point.runtimes}
                scope.setdefault("runtime", {})[name] = _short(_runtime_ranges(bad, seen - bad))
            elif key == "device":
                scope[key] = _short(values)
            elif key:
                scope.setdefault("variant", {})[key[1]] = _short(values)
        yield scope


def _short(values: Sequence[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else list(values)
