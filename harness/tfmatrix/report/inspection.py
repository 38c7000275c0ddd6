"""`inspect`, on the terminal."""

from collections.abc import Sequence

from rich.console import Console

from tfmatrix.report.text import columns, paragraph
from tfmatrix.results.inspection import Blocker, Inspection, Inspections
from tfmatrix.words import listed
from tfmatrix.worker.formats import FORMATS

_EFFECTS = {
    "load": "no load",
    "call": "no call",
    "may_fail": "a call may fail",
    "ignored": "ignored",
    "package": "needs a package",
    "session_only": "needs a session",
    "compile": "needs compile=False",
}


def print_inspections(console: Console, found: Inspections) -> None:
    for model in found.models:
        _print_model(console, model)
        console.print()
    for file in found.passed_over:
        paragraph(console, f"Passed over {file.file}: {file.message}")
    tables = f"This rests on tables up to {found.models[0].tables_to}."
    paragraph(console, f"{tables} `tfmatrix check` is the proof.")


def _print_model(console: Console, found: Inspection) -> None:
    writer = (
        f"Keras {found.keras_version}" if found.keras_version else "a release that it does not name"
    )
    writer = f"TensorFlow {found.written_by}" if found.written_by else writer
    paragraph(
        console, f"{found.model} is {FORMATS[found.kind].title}, written by {writer}", style="bold"
    )
    for signature in found.signatures:
        console.print()
        tags = f" (tags: {', '.join(signature.tags)})" if signature.tags else ""
        paragraph(console, signature.name + tags)
        for side, tensors in (("in ", signature.inputs), ("out", signature.outputs)):
            for key, tensor in tensors.items():
                shape = "of any shape" if tensor.shape is None else tensor.shape
                steps = (
                    f", scale {tensor.scale:.7g}, zero point {tensor.zero_point}"
                    if tensor.scale
                    else ""
                )
                paragraph(console, f"{side} {key}: {tensor.dtype} {shape}{steps}", 2)
    if not found.signatures:
        paragraph(console, "It has no signature.")
    if found.blockers:
        console.print()
        heading = ("blocker", "since", "without it", "inference", "function")
        places: dict[tuple[str, ...], list[str]] = {}
        for *what, place in map(_row, found.blockers):
            places.setdefault(tuple(what), []).append(place)
        more = {what: f" and {len(all_) - 1} more" for what, all_ in places.items() if all_[1:]}
        rows = [(*what, all_[0] + more.get(what, "")) for what, all_ in places.items()]
        columns(console, [heading, *rows])
    if found.xla_lacks:
        console.print()
        paragraph(
            console, f"XLA in {found.tables_to} has no kernel for: {', '.join(found.xla_lacks)}."
        )
    console.print()
    paragraph(console, _prediction(found), style="bold")


def _row(blocker: Blocker) -> tuple[str, ...]:
    since = (blocker.since or "no release") + (
        f", gone in {blocker.removed_in}" if blocker.removed_in else ""
    )
    if blocker.keras is not None:
        since = _kerases(blocker.keras)
    effect = f"needs {blocker.package}" if blocker.package else _EFFECTS[blocker.effect]
    reached = "reaches it" if blocker.inference else "does not"
    in_graph = blocker.kind not in ("object", "keras", "tflite")
    name = f"a CPU kernel for {blocker.op}" if blocker.kind == "kernel" else blocker.name
    return name, since, effect, reached, blocker.function or ("(main graph)" if in_graph else "-")


def _kerases(minors: Sequence[str]) -> str:
    """Runs of neighbours are given by their ends."""
    runs: list[list[str]] = []
    for minor in minors:
        major, _, number = minor.partition(".")
        if number and runs and runs[-1][-1] == f"{major}.{int(number) - 1}":
            runs[-1][1:] = [minor]
        else:
            runs.append([minor])
    return f"Keras {listed([' to '.join(run) for run in runs])}" if runs else "no Keras"


def _prediction(found: Inspection) -> str:
    if found.unexamined:
        return f"No prediction, since the tables do not cover {listed(found.unexamined)}."
    parts = [_for_tensorflow(found)]
    if found.examined_from:
        parts.append(f"Releases before {found.examined_from} were not examined.")
    if found.keras_loads_on:
        own = "That is with the Keras of each release's own time"
        parts.append(f"{own}: it loads on {_kerases(found.keras_loads_on)}.")
    return " ".join(parts)


def _for_tensorflow(found: Inspection) -> str:
    if found.oldest is None:
        custom = any(one.kind == "tflite" and one.package for one in found.blockers)
        return f"Prediction: no release loads it{' without a package for its ops' * custom}."
    text = f"Prediction: the oldest release to load it is {found.oldest}"
    if found.loads_on[-1] != found.tables_to:
        text += f", and the newest {found.loads_on[-1]}"
    if found.oldest_to_run != found.oldest:
        text += (
            f"; the oldest to run it is {found.oldest_to_run}"
            if found.oldest_to_run
            else "; none of them runs it on a CPU"
        )
    if any(blocker.kind == "custom_op" for blocker in found.blockers):
        text += ", given a package for its custom ops (or they are newer than these tables)"
    if any(blocker.effect == "session_only" for blocker in found.blockers):
        text += ". That is in a session, since tf.saved_model.load refuses it on every release"
    return text + "."
