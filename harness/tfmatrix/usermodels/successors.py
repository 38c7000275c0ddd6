"""Pair the signatures of a model with those of the original that `--against` names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tfmatrix.errors import BadInput, Problem
from tfmatrix.formats.discovery import Model, find_models
from tfmatrix.model.case import FLOAT16_BITS, Narrowing
from tfmatrix.runtimes.registry import RUNTIMES
from tfmatrix.runtimes.tensorflow import KERAS_LOAD
from tfmatrix.usermodels.entry_points import EntryPoint, Successor, asked_steps
from tfmatrix.words import listed
from tfmatrix.worker.formats import MAIN_SIGNATURE, OPTIONAL_SIGNATURE
from tfmatrix.worker.messages import Counterpart, Signature


def original_model(path: str, scratch: Path) -> Model:
    found = find_models([Path(path)], scratch).models
    if len(found) != 1:
        hint = f"Name one of them, such as {found[0].name}." if found else ""
        raise BadInput(Problem(f"there are {len(found)} models here", hint, f"--against {path}"))
    return found[0]


def paired(originals: Sequence[EntryPoint], new: Sequence[EntryPoint]) -> Iterator[EntryPoint]:
    """The original's entry points under the new model's name, each with its successor."""
    originals, new = (
        [one for one in side if one.signature != OPTIONAL_SIGNATURE] for side in (originals, new)
    )
    model, lite = new[0].model, new[0].model.outline.tflite
    _refuse_options(originals, model)
    pairs = {one: other for one in range(len(originals)) if (other := _match(originals, one, new))}
    if not pairs:
        names = (listed([repr(one.signature) for one in side]) for side in (new, originals))
        cause = f"it has the signatures {next(names)}, and the original has {next(names)}"
        raise BadInput(Problem(cause, where=model.name))
    by_name = {originals[i].signature: _counterpart(originals[i], pairs[i]) for i in pairs}
    narrowing = None
    if lite and (lite.quantized or lite.has_float16):
        narrowing = Narrowing(lite.quantized, FLOAT16_BITS if lite.has_float16 else Narrowing.bits)
    for index, one in enumerate(originals):
        own = {"": by_name[one.signature]} if index in pairs else {}
        successor = Successor(pairs.get(index, new[0]), by_name | own, narrowing)
        yield replace(one, model=replace(one.model, name=model.name), successor=successor)


def _match(
    originals: Sequence[EntryPoint], index: int, new: Sequence[EntryPoint]
) -> EntryPoint | None:
    """The signature of the same name, or a lone one for the original's lone or main one."""
    name, tags = originals[index].signature, originals[index].tags
    named = [one for one in new if one.signature == name]
    taken = new[0].signature in (one.signature for one in originals)
    if (
        not named
        and len(new) == 1
        and not taken
        and (len(originals) == 1 or name == MAIN_SIGNATURE)
    ):
        named = list(new)
    if not named and len(originals) == 1:
        named = [one for one in new if one.signature == MAIN_SIGNATURE]
    found = max(named, key=lambda one: one.tags == tags, default=None)
    return found if found and found.signature and name else None


def _counterpart(original: EntryPoint, new: EntryPoint) -> Counterpart:
    from tfmatrix.worker.data import counterparts  # it imports numpy, which is slow

    ours, theirs = _signature(new), _signature(original)
    inputs = counterparts.paired(ours.inputs, theirs.inputs)
    if not len(inputs) == len(ours.inputs) == len(theirs.inputs):
        cause = f"nothing shows which of its inputs {sorted(ours.inputs)} stand for the original's"
        hint = "Give them the same names in both models."
        raise BadInput(Problem(f"{cause} {sorted(theirs.inputs)}", hint, new.model.name))
    return Counterpart(theirs, new.signature, ours, inputs)


def _signature(entry_point: EntryPoint) -> Signature:
    outline = entry_point.model.outline
    graph = next(graph for graph in outline.graphs if graph.tags == entry_point.tags)
    return outline.signature(graph, entry_point.signature)


def _refuse_options(originals: Sequence[EntryPoint], model: Model) -> None:
    options, lite = originals[0].selection.options, model.outline.tflite
    for name in asked_steps(model, options) - {model.format.loader}:
        if RUNTIMES[name].converts or name == KERAS_LOAD.name:
            hint = "Check that step without --against."
            raise BadInput(Problem(f"--against does not go with the step {name}", hint))
    if options.perf:
        raise BadInput(Problem("--against does not go with --perf or --max-slowdown"))
    fed = [fed for one in originals for own in one.supplies.fed.values() for _, fed in own.values()]
    guessed = any(len(one.pixels) > 1 for one in fed) and options.max_accuracy_drop is None
    if lite and lite.calibrated and (guessed or not options.inputs):
        cause = "it is quantized for one range of inputs, and clips any other"
        hint = f"Give {'--pixels LOW..HIGH' if guessed else 'your own --inputs'}."
        raise BadInput(Problem(cause, hint, model.name))
