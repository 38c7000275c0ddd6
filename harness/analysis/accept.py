"""Turn measured failures into the fewest expectations that cover no release seen to pass. Pure."""

from __future__ import annotations

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from packaging.version import Version

from harness.model.case import Case, label_text
from harness.model.outcomes import Outcome, Verdict
from harness.model.records import differing
from harness.results.stored import CellResult
from harness.results.verdicts import Failure, Place, applies, unexcused

MESSAGE_LENGTH = 90
_NARROWERS = ("variant", "device", "writer")


@dataclass(frozen=True)
class Sighting:
    place: Place
    ending: Failure
    #: An unpromised failure needs no expectation.
    excused: bool = False

    @property
    def outcome(self) -> Outcome:
        return self.ending.outcome

    @property
    def failure(self) -> tuple[str, str, str | None, str | None, tuple[str, ...]]:
        """Sightings that are equal in this share their entries."""
        ending = self.ending
        return (
            self.place.step,
            str(self.outcome),
            ending.phase,
            _quote(ending),
            tuple(ending.outputs),
        )


def sightings(cells: Iterable[CellResult]) -> list[Sighting]:
    """Only what was measured: never `broken`."""
    return [
        Sighting(
            Place(
                step.step,
                Version(cell.runner(step.step)),
                Version(cell.writer),
                cell.device,
                cell.toolchain,
                cell.variant,
            ),
            Failure(step.outcome, step.phase, step.message or "", differing(step.outputs)),
            excused=step.verdict is Verdict.UNPROMISED,
        )
        for cell in cells
        for step in cell.steps
        if step.outcome.measured
    ]


def propose(
    case: Case, measured: Sequence[Sighting], elsewhere: Sequence[Sighting] = ()
) -> tuple[list[dict[str, Any]], list[Sighting]]:
    """The entries to add, and the failures that no entry could tell from a pass.

    `elsewhere` is what other runs saw. It can only keep a range from growing.
    """
    groups: dict[Hashable, list[Sighting]] = defaultdict(list)
    measured = list(measured)
    for i, seen in enumerate(measured):
        if seen.outcome.failed and not seen.excused and (rest := _unexcused(case, seen)):
            measured[i] = replace(seen, ending=rest)
            groups[measured[i].failure].append(measured[i])
    current = {_exactly(seen.place) for seen in measured}
    evidence = [*measured, *(seen for seen in elsewhere if _exactly(seen.place) not in current)]
    entries, left = [], []
    for failures in groups.values():
        step, outcome, phase, message, _ = failures[0].failure
        others = [s for s in evidence if s.place.step == step and s.failure != failures[0].failure]
        scopes = _scopes(case, failures, others)
        if scopes is None:
            left += failures
        details = {"outcome": outcome, "phase": phase, "message": message}
        for scope, wrong in itertools.product(scopes or (), _wrong_outputs(failures)):
            entries.append(
                {"step": step, **scope, **{k: v for k, v in details.items() if v}, **wrong}
            )
    return entries, left


def _unexcused(case: Case, seen: Sighting) -> Failure | None:
    """By the case as it is now, so that accepting twice adds nothing."""
    expected = [e for e in case.expectations_for(seen.place.labels) if applies(e, seen.place)]
    return unexcused(seen.ending, expected)


def _wrong_outputs(failures: Sequence[Sighting]) -> list[dict[str, Any]]:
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


def _value(place: Place, narrower: str) -> Any:
    if narrower == "variant":
        return tuple((key, label_text(value)) for key, value in place.labels.items())
    return place.device if narrower == "device" else place.writer


def _exactly(place: Place) -> Hashable:
    return place.step, place.runner, *(_value(place, name) for name in _NARROWERS)


def _scopes(
    case: Case, failures: Sequence[Sighting], others: Sequence[Sighting]
) -> list[dict[str, Any]] | None:
    """Narrow by as little as tells the failures from everything else that was measured."""
    places = [seen.place for seen in failures]
    needed = {
        # Say nothing of variants, the plain device or own models that were not seen to fail.
        "variant": len({_value(place, "variant") for place in places}) < len(case.variants),
        "device": all(place.device != "cpu" for place in places),
        "writer": not {p.runner for p in places}
        <= {p.runner for p in places if p.writer == p.runner},
    }
    for count in range(len(_NARROWERS) + 1):
        for narrowers in itertools.combinations(_NARROWERS, count):
            if any(needed[name] and name not in narrowers for name in _NARROWERS):
                continue
            bad, sound = _by_part(failures, narrowers), _by_part(others, narrowers)
            if not any(_covered(bad[part], sound[part]) for part in bad):
                ranges = {part: tuple(_ranges(bad[part], sound[part])) for part in bad}
                writers = {seen.place.writer for seen in others}
                return list(_merge(ranges, narrowers, writers))
    return None


def _by_part(
    seen: Iterable[Sighting], narrowers: Sequence[str]
) -> dict[tuple[Any, ...], set[Version]]:
    parts: dict[tuple[Any, ...], set[Version]] = defaultdict(set)
    for one in seen:
        parts[tuple(_value(one.place, name) for name in narrowers)].add(one.place.runner)
    return parts


def _covered(bad: set[Version], sound: set[Version]) -> bool:
    """An expectation for a release holds for local builds of it too."""
    return any(version in bad or Version(version.public) in bad for version in sound)


def _ranges(bad: set[Version], sound: set[Version]) -> Iterator[str]:
    for is_bad, group in itertools.groupby(sorted(bad | sound), key=bad.__contains__):
        run = list(group)
        if is_bad:
            yield str(run[0]) if len(run) == 1 else f"{run[0]}..{run[-1]}"


def _merge(
    ranges: dict[tuple[Any, ...], tuple[str, ...]], narrowers: Sequence[str], writers: set[Version]
) -> Iterator[dict[str, Any]]:
    """Parts that fail on the same releases, and differ in the last narrower only, are one entry."""
    merged: dict[Hashable, list[dict[str, Any]]] = defaultdict(list)
    for part, tf in ranges.items():
        flat: dict[Any, Any] = dict(zip(narrowers, part, strict=True))
        flat = {**{("variant", key): value for key, value in flat.pop("variant", ())}, **flat}
        merged[tf, tuple(flat.items())[:-1]].append({"tf": tf, **flat})
    all_writers = writers | {part[-1] for part in ranges if "writer" in narrowers}
    for alike in merged.values():
        scope: dict[str, Any] = {"tf": _short(alike[0]["tf"])}
        for key in list(alike[0])[1:]:
            values = list(dict.fromkeys(one[key] for one in alike))
            if key == "writer":
                scope[key] = _short(list(_ranges(set(values), all_writers - set(values))))
            elif key == "device":
                scope[key] = _short(values)
            else:
                scope.setdefault("variant", {})[key[1]] = _short(values)
        yield scope


def _short(values: Sequence[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else list(values)
