"""Group a run's mismatches by their causes. The site and the manual both count these. Pure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from packaging.version import Version

from tfmatrix.model.causes import Example, Kind
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.release import KERAS, WRITER_KERAS
from tfmatrix.model.versions import release_order
from tfmatrix.results.stored import CellResult, Matrix, StepResult
from tfmatrix.runtimes.registry import line_title
from tfmatrix.steps.registry import STEPS

Seen = tuple[CellResult, StepResult]


@dataclass
class Cause:
    """All the steps that are wrong for one reason."""

    name: str
    #: The oldest release comes first.
    seen: list[Seen] = field(default_factory=list)
    example: Example | None = None
    links: tuple[str, ...] = ()

    @property
    def kind(self) -> Kind:
        return min((step.kind or Kind.ORDINARY for _, step in self.seen), key=list(Kind).index)

    @property
    def steps(self) -> list[str]:
        return sorted({step.step for _, step in self.seen}, key=_step_order)

    @property
    def shown(self) -> Seen:
        """The newest step of its kind, in the first of its steps, on a model of its own."""
        kind, first = self.kind, self.steps[0]
        return max(
            reversed(self.seen),
            key=lambda one: (
                (one[1].kind or Kind.ORDINARY) is kind,
                one[1].step == first,
                not Version(one[0].reader).is_devrelease,
                _order(one),
                one[0].writer == one[0].reader,
            ),
        )

    @property
    def line(self) -> str | None:
        """The runtime whose releases it follows, if those were named for all of its cells."""
        shared = set.intersection(*({*cell.asked} for cell, _ in self.seen))
        return min(shared - {WRITER_KERAS.name}, default=None)

    @property
    def owner(self) -> str | None:
        """The runtime that it lies in, if that is no part of TensorFlow."""
        step = STEPS.get(self.steps[0])
        own = step.line.name if step and step.line and not step.line.bundled else None
        return line_title(name) if (name := self.line or own) else None

    @property
    def readers(self) -> list[str]:
        return list(dict.fromkeys(cell.reader for cell, _ in self.seen))

    @property
    def releases(self) -> list[str]:
        """A Keras that only reads another's faulty file is left out, if the writer shows it too."""
        line, cells = self.line, [cell for cell, _ in self.seen]
        own = [cell for cell in cells if not cell.is_crossed] if line == KERAS.name else []
        found = {cell.asked[line] if line else cell.reader for cell in own or cells}
        return sorted(found, key=release_order)

    def first_bad(self, cells: Iterable[CellResult]) -> str:
        """Its first release in words, which say whether an earlier one was seen to be right."""
        line, first = self.line, self.releases[0]
        rows = {(cell.row, step.step) for cell, step in self.seen}
        right = [
            release
            for cell in cells
            for step in cell.steps
            if step.outcome is Outcome.OK and (cell.row, step.step) in rows
            if (release := cell.asked.get(line) if line else cell.reader)
            if release_order(release) < release_order(first)
        ]
        name = f"{line_title(line) if line else 'TensorFlow'} {first}"
        if not right:
            return f"{name} or earlier: no earlier release was seen to be right"
        return f"{name}, after {max(right, key=release_order)}, which is right"


def causes(matrix: Matrix) -> list[Cause]:
    """A mismatch with no named cause shares one with those of its case that have its reason."""
    found: dict[tuple[str, ...], Cause] = {}
    for cell in matrix.cells:
        for step in (step for step in cell.steps if step.outcome is Outcome.MISMATCH):
            key = (step.cause,) if step.cause else (cell.case, step.reason or cell.row)
            found.setdefault(key, Cause(step.cause or "")).seen.append((cell, step))
    examples = {n: e for case in matrix.cases.values() for n, e in (case.examples or {}).items()}
    for cause in found.values():
        cause.seen.sort(key=_order)
        cause.example = examples.get(cause.name)
        cause.links = tuple(dict.fromkeys(_links(cause, matrix)))
    return sorted(found.values(), key=lambda cause: list(Kind).index(cause.kind))


def _links(cause: Cause, matrix: Matrix) -> Sequence[str]:
    """A cause with no name lies in one case, and has that one's links."""
    if cause.name:
        reports = (case.reports or {} for case in matrix.cases.values())
        return [link for by_cause in reports for link in by_cause.get(cause.name, ())]
    case = matrix.cases.get(cause.seen[0][0].case)
    return case.links if case else ()


def counts(found: Sequence[Cause]) -> Counter[Kind]:
    return Counter(cause.kind for cause in found)


def _order(seen: Seen) -> tuple[object, ...]:
    return Version(seen[0].reader), [release_order(one) for one in seen[0].asked.values()]


def _step_order(step: str) -> int:
    return list(STEPS).index(step) if step in STEPS else len(STEPS)
