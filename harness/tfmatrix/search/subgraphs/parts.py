"""Find the layer of a Keras file, or the operator of a TFLite file, at which it goes wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tfmatrix.jobs.job import JobKind, Where
from tfmatrix.jobs.step import TRAIN, Task
from tfmatrix.model.outcomes import Outcome
from tfmatrix.search.subgraphs.probes import Probe, Prober, Quote, Reduction
from tfmatrix.words import shortened
from tfmatrix.worker.formats import H5, KERAS, TFLITE
from tfmatrix.worker.subgraphs.messages import Isolating, Part, Parts, Recording

_RECORD_LAYERS = JobKind("layers.record", 1, "subgraphs.layers.record", on=Where.SOURCE)
_LOCATE_LAYER = JobKind("layers.locate", 1, "subgraphs.layers.locate")
_ISOLATE_LAYER = JobKind("layers.isolate", 1, "subgraphs.layers.isolate", on=Where.SOURCE)
_RECORD_OPS = JobKind("operators.record", 1, "subgraphs.operators.record", on=Where.SOURCE)
_LOCATE_OP = JobKind("operators.locate", 1, "subgraphs.operators.locate")
_ISOLATE_OP = JobKind("operators.isolate", 1, "subgraphs.operators.isolate", on=Where.SOURCE)
#: Plain values first, then ones as large as the model's, and last the model's own.
_STYLES = (1, 2, 0, None)
#: Where the reader cannot even run the model, so many kinds of layer are tried alone.
_MOST_SUSPECTS = 12


class _Jobs(NamedTuple):
    record: JobKind
    locate: JobKind
    isolate: JobKind


_OF_KERAS = _Jobs(_RECORD_LAYERS, _LOCATE_LAYER, _ISOLATE_LAYER)
JOBS = {H5: _OF_KERAS, KERAS: _OF_KERAS, TFLITE: _Jobs(_RECORD_OPS, _LOCATE_OP, _ISOLATE_OP)}


class _Suspect(NamedTuple):
    """A part, and the call in which it was seen."""

    place: int
    part: Part
    args: Recording
    recorded: str


def search(prober: Prober, task: Task, quote: Quote) -> Reduction:
    jobs, trains = JOBS.get(task.cell.case.format), task.step.use == TRAIN
    first = next(filter(None, (one.first_weight for one in prober.failure.outputs.values())), None)
    if trains and not first:
        return Reduction(None, 0, "No weight is at fault: its optimizer or its loss is.")
    if task.release:
        return Reduction(None, 0, "Operators are run alone only in TensorFlow's own interpreter.")
    weight, named = first and first["name"], None
    if first:
        how = f"weight {weight} is the first whose update differs"
        named = Part(f"{first['layer']}#1", "", first["layer"].rpartition("/")[2], how)
    found, is_sure, why = _find(prober, task, jobs, named, quote) if jobs else ([], True, "")
    for _, part, args, recorded in found:
        assert jobs is not None
        isolating = Isolating(args, part, None, trains)
        probe = _alone(prober, jobs.isolate, isolating, recorded, _STYLES[: None if is_sure else 1])
        if probe or is_sure:
            return Reduction(probe, prober.count, part=part, weight=weight or None)
    return Reduction(None, prober.count, None if named else why, part=named, weight=weight or None)


def _find(
    prober: Prober, task: Task, jobs: _Jobs, named: Part | None, quote: Quote
) -> tuple[list[_Suspect], bool, str]:
    """The parts to save alone, whether the first is known to differ, and why there may be none.

    The call that differs most may saturate an earlier layer, so the first call is tried too.
    """
    found: list[_Suspect] = []
    seen: set[int] = set()
    why = "Each of its parts gives the same output when it is fed the same inputs."
    for call, row in [*prober.calls_to_try(), (0, 0), (0, None)]:
        if call in seen:
            continue
        args = Recording(task.reading.tags, task.reading.signature, call, row, prober.tolerance)
        recorded = task.run(jobs.record, args)
        if recorded.outcome is not Outcome.OK:
            why = f"Its tensors could not be kept: {shortened(quote(recorded.message), 300)}"
            continue
        seen.add(call)
        every, kept = recorded.finding(Parts).parts, recorded.products["recorded"]
        places = {part.key: place for place, part in enumerate(every)}
        if named:
            own = [replace(named, kind=part.kind) for part in every if part.key == named.key]
            return [_Suspect(0, part, args, kept) for part in own], True, why
        located = task.run(jobs.locate, args, recorded=kept)
        if located.outcome is not Outcome.OK:
            suspects = _suspects(every, prober.failure.message)
            why = "None of the parts that were saved alone fails in the same way."
            return [_Suspect(0, part, args, kept) for part in suspects], False, why
        kinds = {part.key: part.kind for part in every}  # the reader may not know an op's name
        parts = [replace(p, kind=kinds.get(p.key, p.kind)) for p in located.finding(Parts).parts]
        found += [_Suspect(places.get(part.key, len(every)), part, args, kept) for part in parts]
    return sorted(found, key=lambda one: one.place), True, why


def _alone(
    prober: Prober, kind: JobKind, args: Isolating, recorded: str, styles: Sequence[int | None]
) -> Probe | None:
    probes = (prober.alone(kind, replace(args, style=style), recorded) for style in styles)
    return next(filter(None, probes), None)


def _suspects(parts: Sequence[Part], message: str) -> Iterator[Part]:
    """The parts that the error names come first, and of the others one of each kind."""
    named = [part for part in parts if f"'{part.name}'" in message]
    firsts = {part.kind: part for part in reversed(parts)}.values()
    others = sorted(firsts, key=lambda part: (part.kind not in message, parts.index(part)))
    for part in list(dict.fromkeys([*named, *others]))[:_MOST_SUSPECTS]:
        yield replace(part, how="own file fails in the same way")
