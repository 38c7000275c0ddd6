"""Set the ways in which a model leaves TensorFlow side by side, on its baseline and its targets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.console import Console
from rich.filesize import decimal

from tfmatrix.model.outcomes import Outcome
from tfmatrix.report.text import columns, paragraph, unbroken
from tfmatrix.report.words import runtime_title
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.runtimes.registry import RUNTIMES

_HEADING = (
    "signature",
    "runtime",
    "converter",
    "converts",
    "matches",
    "drift",
    "size",
    "runs from",
)
#: A drift counts as larger from this many times the baseline's.
_FURTHER = 1.25


def print_conversions(
    console: Console, cells: Sequence[CellResult], baselines: Sequence[CellResult]
) -> None:
    """`cells` are those of one model."""
    before = [cell for cell in baselines if cell.case == cells[0].case]
    found = [
        (cell, step) for cell in (*before, *cells) for step in cell.steps if is_a_conversion(step)
    ]
    if not found:
        return
    rows = dict.fromkeys(_row(*one) for one in sorted(found, key=_order))
    console.print()
    columns(console, [_HEADING, *rows], 2)
    for sentence in dict.fromkeys(s for cell in cells for s in _distances(cell, before)):
        paragraph(console, sentence, 2)
    for cell, step in {(s.step, s.computed_on): (c, s) for c, s in found if s.computed_on}.values():
        where = ", ".join(step.computed_on or ())
        paragraph(console, f"{runtime_title(cell, step.step)} computed on {where}.", 2)
    for folder in dict.fromkeys(step.kept for _, step in found if step.kept):
        unbroken(console, f"  kept: {folder}")


def without_conversions(cell: CellResult) -> CellResult:
    """The cell without the steps that are shown here, and without their releases as its labels."""
    lines = {RUNTIMES[s.step].line for s in cell.steps if is_a_conversion(s)}
    labels = cell.variant.keys() - {line.name for line in lines if line}
    return replace(
        cell,
        steps=tuple(step for step in cell.steps if not is_a_conversion(step)),
        variant={key: value for key, value in cell.variant.items() if key in labels},
    )


def is_a_conversion(step: StepResult) -> bool:
    return step.step in RUNTIMES and RUNTIMES[step.step].is_a_conversion


def _signature(cell: CellResult) -> str:
    return str(cell.variant.get("signature", ""))


def _order(found: tuple[CellResult, StepResult]) -> tuple[str, str]:
    return _signature(found[0]), found[1].step


def _row(cell: CellResult, step: StepResult) -> tuple[str, ...]:
    made = step.converted
    if step.outcome.measured or step.phase == "compare":
        converts = "no" if step.phase == "convert" else "yes"
    else:
        converts = "yes" if made else "unknown"
    matches = {Outcome.OK: "yes", Outcome.MISMATCH: "no"}.get(step.outcome, "unknown")
    if step.outcome.failed and step.outcome is not Outcome.MISMATCH:
        matches = "-" if converts == "no" else f"fails to {step.phase}"
    return (
        _signature(cell),
        runtime_title(cell, step.step),
        cell.reader,
        converts,
        matches,
        "-" if step.drift is None else f"{step.drift:.2g}",
        decimal(made.bytes) if made else "-",
        made.oldest if made and made.oldest else "-",
    )


def _distances(cell: CellResult, baselines: Sequence[CellResult]) -> Iterator[str]:
    """Whether the target's TFLite file lies further from the original than the baseline's does."""
    for before in baselines:
        if (
            _signature(before) != _signature(cell)
            or not cell.writer == before.reader != cell.reader
        ):
            continue
        then, now = (step and step.drift for step in (before.step("tflite"), cell.step("tflite")))
        if isinstance(then, float) and isinstance(now, float) and max(then, now) > 1e-4:
            how = "further from" if now > _FURTHER * then else "no further from"
            yield (
                f"The TFLite file of {cell.reader} is {how} the float model than that of "
                f"{before.reader} (drift {now:.2g} against {then:.2g})."
            )
