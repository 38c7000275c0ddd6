"""Decide which traps count, and score the answers of `check`. These functions are pure."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

#: As shares of an output's largest magnitude, a trap differs by at least the first and a twin by
#: at most the second. The default tolerance of `check` lies between them.
CLEAR, NONE = 1e-2, 1e-5
#: A quantized twin may differ by a few of its steps, and so its trap must differ by many.
FEW_STEPS, MANY_STEPS = 5e-2, 0.25
_QUANTIZED = ("quantized", "dynamic", "float16", "int8")
#: The answer for a model that `check` does not mention, which lets it pass in silence.
MISSING = "missing"
ANSWERS = ("safe", "unsafe", "unknown", MISSING)

Outputs = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Specimen:
    """A trap or a twin. Those of one pair are kept or dropped together."""

    name: str
    pair: int
    difference: str
    place: str
    format: str
    step: str
    faulty: bool
    #: A key of `running.MOVES`.
    move: str = "tensorflow"


@dataclass(frozen=True)
class Checked:
    specimen: Specimen
    answer: str
    reason: str = ""

    @property
    def wrong(self) -> bool:
        if self.specimen.faulty:
            return self.answer not in ("unsafe", "unknown")
        return self.answer != "safe"


def drift(ours: Outputs, theirs: Outputs) -> float:
    """Return the largest difference in any output, as a share of its largest magnitude."""
    if {k: len(v) for k, v in ours.items()} != {k: len(v) for k, v in theirs.items()}:
        return math.inf
    worst = 0.0
    for name, values in ours.items():
        gap = max((abs(a - b) for a, b in zip(values, theirs[name], strict=True)), default=0)
        if gap:
            worst = max(worst, gap / max(map(abs, [*values, *theirs[name]])))
    return worst


def objection(specimen: Specimen, old: Mapping[str, Any], new: Mapping[str, Any]) -> str | None:
    """Say why a model does not count, given what `truth.py` found on the two releases."""
    if "error" in old:
        return f"it fails on the baseline: {old['error']}"
    if "error" in new:  # that is a real difference too
        return None if specimen.faulty else f"it fails on the target: {new['error']}"
    runs = [*old.values(), *new.values()]
    if not all(math.isfinite(x) for run in runs for values in run.values() for x in values):
        return "an output is not finite"
    rounded = specimen.format in _QUANTIZED or specimen.step in _QUANTIZED
    if specimen.faulty:
        way = "step" if "step" in old else "plain"
        moved = drift(old[way], new.get("converted", new[way]))
        least = MANY_STEPS if rounded else CLEAR
        return None if moved >= least else f"the trap differs by only {moved:.2g}"
    # A twin's step must also agree with its plain call, or `check` is right not to pass it.
    moved = max(drift(old["plain"], run) for run in runs)
    most = FEW_STEPS if rounded else NONE
    return None if moved <= most else f"the twin differs by {moved:.2g}"


def read_answers(specimens: Sequence[Specimen], printed: Mapping[str, Any]) -> list[Checked]:
    """Find each model in the JSON of `check`. If it has several entries, the gravest counts."""
    checked = []
    for specimen in specimens:
        entries = [one for one in printed["models"] if specimen.name in one["model"].split("/")]
        given = {one["answer"] for one in entries}
        answer = next((one for one in ("unsafe", "unknown", "safe") if one in given), MISSING)
        reasons = [reason for one in entries for reason in one["reasons"]]
        messages = [reason["message"] for reason in reasons if reason["answer"] == answer]
        checked.append(Checked(specimen, answer, "; ".join(messages)))
    return checked


def _split(checked: Sequence[Checked]) -> tuple[list[Checked], list[Checked]]:
    traps = [one for one in checked if one.specimen.faulty]
    return traps, [one for one in checked if not one.specimen.faulty]


def passed(checked: Sequence[Checked]) -> bool:
    """Tell whether no trap got through, and at least nine in ten twins are safe."""
    traps, twins = _split(checked)
    if not traps or not twins or any(one.wrong for one in traps):
        return False
    return 10 * sum(one.wrong for one in twins) <= len(twins)


def _table(checked: Sequence[Checked], axis: str) -> Iterator[str]:
    heads = "".join(f"{answer:>8}" for answer in ANSWERS)
    yield f"{'by ' + axis:<32}{'traps':>8}{heads}{'twins':>12}{heads}"
    for value in sorted({getattr(one.specimen, axis) for one in checked}):
        line = f"{value:<32}"
        halves = _split([one for one in checked if getattr(one.specimen, axis) == value])
        for half, width in zip(halves, (8, 12), strict=True):
            counts = Counter(one.answer for one in half)
            line += f"{len(half):>{width}}" + "".join(f"{counts[a] or '.':>8}" for a in ANSWERS)
        yield line
    yield ""


def report(checked: Sequence[Checked]) -> Iterator[str]:
    """Yield the lines of the tables, of each wrong answer, and of the two rates."""
    for axis in ("place", "difference", "format", "move"):
        yield from _table(checked, axis)
    traps, twins = _split(checked)
    for one in [*traps, *twins]:
        if one.wrong:
            yield f"{one.answer}: {one.specimen.name}" + (f": {one.reason}" if one.reason else "")
    missed, healthy = sum(one.wrong for one in traps), sum(not one.wrong for one in twins)
    yield f"Traps that are safe or missing: {missed} of {len(traps)}. None may be."
    yield f"Twins that are safe: {healthy} of {len(twins)}. Nine in ten must be."
