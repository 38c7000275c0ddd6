"""`migrate`, on the terminal."""

from collections.abc import Iterator, Mapping, Sequence

from rich.console import Console

from tfmatrix.jobs.step import PREDICT
from tfmatrix.judge.move_words import activities
from tfmatrix.report.check import STYLES, print_proof
from tfmatrix.report.text import paragraph, unbroken
from tfmatrix.results.answers import Answer
from tfmatrix.results.migration import LayerNote, Migrations, ModelMigration
from tfmatrix.usermodels.proving import Proof
from tfmatrix.words import counted, shortened


def print_migrations(console: Console, found: Migrations, proofs: Mapping[str, Proof]) -> None:
    for place, model in enumerate(found.models):
        if place:
            console.print()
        paragraph(console, " ".join(_sentences(model, found.release)), style=STYLES[model.answer])
        _print_notes(console, "It is blocked by:", model.blockers)
        _print_notes(console, "It lacks:", model.lost if model.written else ())
        _print_notes(console, "Changes:", () if model.blockers else model.changes)
        if model.model in proofs:
            print_proof(console, proofs[model.model])
        if model.export:
            paragraph(console, "An export for serving gives the same answers. To write it, run:")
            unbroken(console, f"  {model.export}")
    if len(found.models) > 1:
        written = sum(model.written is not None for model in found.models)
        console.print()
        paragraph(
            console, f"Wrote {written} of {counted(len(found.models), 'model')}.", style="bold"
        )


def _sentences(model: ModelMigration, release: str) -> Iterator[str]:
    keras = model.proof.keras if model.proof and PREDICT in model.uses else None
    where = release + f" (Keras {keras})" * bool(keras)
    by_answer = {a: [use for use, own in model.uses.items() if own is a] for a in Answer}
    if not model.written:
        why = "it cannot be migrated" if model.blockers else "the result gives other answers"
        why = "nothing proves a migration of it" if model.answer is Answer.UNKNOWN else why
        yield f"No file was written for {model.model}: {why} on {where}."
        return
    safe = activities(by_answer[Answer.SAFE])
    yield f"Wrote {model.written}, which is the same as {model.model} for {safe} on {where}."
    if unsafe := by_answer[Answer.UNSAFE]:
        yield f"It is not the same for {activities(unsafe)}."
    if unknown := by_answer[Answer.UNKNOWN]:
        yield f"Nothing proves that for {activities(unknown)}."
    if unsafe or unknown:
        yield "If you only predict, add --use predict."


def _print_notes(console: Console, title: str, notes: Sequence[LayerNote]) -> None:
    """The layers of which the same is said share a line, and each of them is named."""
    groups: dict[str, list[str]] = {}
    for note in notes:
        groups.setdefault(note.message, []).append(note.layer)
    if groups:
        paragraph(console, title)
    for message, layers in groups.items():
        paragraph(console, f"{', '.join(layers)}: {shortened(message, 700).rstrip('.')}.", 2)
