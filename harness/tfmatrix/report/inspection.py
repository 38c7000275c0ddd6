"""`inspect`, on the terminal."""

from rich.console import Console

from tfmatrix.report.text import columns, paragraph
from tfmatrix.results.inspection import Blocker, Inspection

_EFFECTS = {
    "load": "no load",
    "call": "no call",
    "ignored": "ignored",
    "package": "needs a package",
}


def print_inspection(console: Console, name: str, found: Inspection) -> None:
    paragraph(
        console,
        f"{name}, written by TensorFlow {found.written_by or '(not recorded)'}",
        style="bold",
    )
    for signature in found.signatures:
        console.print()
        paragraph(console, f"{signature.name} (tags: {', '.join(signature.tags)})")
        for side, tensors in (("in ", signature.inputs), ("out", signature.outputs)):
            for key, tensor in tensors.items():
                shape = "of any shape" if tensor.shape is None else tensor.shape
                paragraph(console, f"{side} {key}: {tensor.dtype} {shape}", 2)
    if not found.signatures:
        paragraph(console, "It has no signature.")
    if found.blockers:
        console.print()
        heading = ("blocker", "since", "without it", "inference", "function")
        columns(console, [heading, *map(_row, found.blockers)])
    if found.xla_lacks:
        console.print()
        paragraph(
            console, f"XLA in {found.tables_to} has no kernel for: {', '.join(found.xla_lacks)}."
        )
    console.print()
    paragraph(console, _prediction(found), style="bold")
    paragraph(
        console, f"That rests on op tables up to {found.tables_to}. `tfmatrix check` is the proof."
    )


def _row(blocker: Blocker) -> tuple[str, ...]:
    since = (blocker.since or "no release") + (
        f", gone in {blocker.removed_in}" if blocker.removed_in else ""
    )
    effect = f"needs {blocker.package}" if blocker.package else _EFFECTS[blocker.effect]
    reached = "reaches it" if blocker.inference else "does not"
    return blocker.name, since, effect, reached, blocker.function or "(main graph)"


def _prediction(found: Inspection) -> str:
    if found.oldest is None:
        return "Prediction: no release has all its ops."
    text = f"Prediction: the oldest release to load it is {found.oldest}"
    if found.loads_on[-1] != found.tables_to:
        text += f", and the newest {found.loads_on[-1]}"
    if found.oldest_to_run != found.oldest:
        text += f"; the oldest to run it is {found.oldest_to_run or 'newer than these tables'}"
    if any(blocker.kind == "custom_op" for blocker in found.blockers):
        text += ", given a package for its custom ops (or they are newer than these tables)"
    return text + "."
