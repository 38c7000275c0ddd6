"""Gather the calls from which the search for each signature's inputs starts."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tfmatrix.datasets.given import Fed, GivenDataset, Splitter
from tfmatrix.datasets.table import Takes
from tfmatrix.formats import guard
from tfmatrix.formats.discovery import Model
from tfmatrix.model.case import Source
from tfmatrix.usermodels.given import WARM_UP, GivenCall, read_warm_ups
from tfmatrix.usermodels.guessing import Guesser
from tfmatrix.worker.data import examples
from tfmatrix.worker.graphs import ops
from tfmatrix.worker.graphs.graph import Graph
from tfmatrix.worker.messages import Dataset, StartingCalls, WrittenCall

Given = GivenCall | GivenDataset


@dataclass(frozen=True)
class StartingPoints:
    """The supplies of one graph's signatures."""

    by_name: Mapping[str, StartingCalls]
    #: Why some of the model's warm-up requests cannot be made.
    warm_up_error: str | None
    #: Whether any signature may write state.
    stateful: bool
    #: Whether any has a random op. With a seed, its values depend on the calls before.
    random: bool
    takes: Mapping[str, Takes]
    #: By signature, and by their places among the user's inputs: what came of each dataset.
    fed: Mapping[str, Mapping[int, tuple[str, Fed]]]
    #: The batches of those datasets, by their roles among a job's inputs.
    datasets: Mapping[str, Source]

    def given(self, name: str) -> tuple[int, ...]:
        """Which of the user's calls and datasets are meant for a signature."""
        return tuple(dict.fromkeys(self.by_name[name].positions)) if name in self.by_name else ()


def supplies_for(
    model: Model, graph: Graph, given: Sequence[Given], splitter: Splitter
) -> StartingPoints:
    requests = model.path / WARM_UP
    size = model.outline.size + (requests.stat().st_size if os.path.isfile(requests) else 0)
    found = guard.run(model.name, lambda: _own_supplies(model, graph), size)
    fed = {name: dict(_split(name, takes, given, splitter)) for name, takes in found.takes.items()}
    taken = {i for own in fed.values() for i, (_, one) in own.items() if one.folder}
    by_name = {}
    datasets: dict[str, Source] = {}
    for number, (name, signature) in enumerate(graph.signatures.items()):
        calls: list[tuple[int, WrittenCall]] = []
        for i, one in enumerate(given):
            if isinstance(one, GivenCall):
                call = one.fitted(name, signature, splitter.wishes.labels)
                calls += [(i, call)] if call else []
            elif i in fed[name]:
                split, role = fed[name][i][1], f"data{i}-{number}"
                datasets |= {role: (split.folder, None)} if split.folder else {}
                calls += [
                    (i, WrittenCall({}, dataset=d)) for d in _datasets(split, role, i in taken)
                ]
        places = tuple(i for i, _ in calls)
        by_name[name] = replace(
            found.by_name[name], given=tuple(call for _, call in calls), positions=places
        )
    return replace(found, by_name=by_name, fed=fed, datasets=datasets)


def _split(
    name: str, takes: Takes, given: Sequence[Given], splitter: Splitter
) -> Iterator[tuple[int, tuple[str, Fed]]]:
    for i, one in enumerate(given):
        if isinstance(one, GivenDataset) and one.signature in (None, name):
            yield i, (os.path.relpath(one.path), splitter.split(one, takes))


def _datasets(fed: Fed, role: str, is_taken: bool) -> list[Dataset]:
    """Rows that another signature takes, and that fit this one only by shape, are not for it."""
    if fed.unfit and (fed.by_name or not is_taken):
        return [Dataset("", unfit=str(fed.unfit))]
    ranges = [Dataset(role, one, is_a_guess=len(fed.pixels) > 1) for one in fed.pixels]
    return (ranges or [Dataset(role)]) if fed.folder else []


def _own_supplies(model: Model, graph: Graph) -> StartingPoints:
    """What the model itself gives: its warm-up requests, and inputs that are made up to fit it."""
    warm_ups, error = _warm_ups(model)
    by_name = {
        name: StartingCalls(
            warm_ups=tuple(filter(None, (call.fitted(name, signature) for call in warm_ups))),
            guesses=tuple(Guesser(graph, name, model.path, model.outline).candidates()),
            known_ids=model.outline.known_ids,
        )
        for name, signature in graph.signatures.items()
    }
    used = {op for signature in graph.signatures.values() for op in graph.ops_of(signature)}
    lite = model.outline.tflite
    stateful = any(map(ops.WRITES.match, used)) or bool(lite and lite.writes_variables)
    takes = {name: _takes(model, graph, name) for name in graph.signatures}
    return StartingPoints(by_name, error, stateful, not used.isdisjoint(ops.RANDOM), takes, {}, {})


def _takes(model: Model, graph: Graph, name: str) -> Takes:
    signature = graph.signatures[name]
    features = examples.parsed_features(graph, signature).values()
    return Takes(
        model.outline.signature(graph, name).inputs,
        [feature for some in features for feature in some],
        any(op.startswith(("Parse", "DecodeProto")) for op in graph.ops_of(signature)),
    )


def _warm_ups(model: Model) -> tuple[list[GivenCall], str | None]:
    try:
        calls = read_warm_ups(model.path)
    except ValueError as error:
        return [], f"{WARM_UP} cannot be used: {error}"
    signatures = [item for graph in model.outline.graphs for item in graph.signatures.items()]
    for number, call in enumerate(calls, 1):
        if not any(call.fitted(name, signature) for name, signature in signatures):
            return calls, f"no signature takes request {number} of {WARM_UP}"
    return calls, None
