"""Gather the calls from which the search for each signature's inputs starts."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tfmatrix.formats import guard
from tfmatrix.formats.discovery import Model
from tfmatrix.usermodels.datasets import GivenDataset
from tfmatrix.usermodels.given import WARM_UP, GivenCall, read_warm_ups
from tfmatrix.usermodels.guessing import Guesser
from tfmatrix.worker.data import examples
from tfmatrix.worker.graphs import ops
from tfmatrix.worker.graphs.graph import Graph
from tfmatrix.worker.messages import StartingCalls, WrittenCall

Given = GivenCall | GivenDataset


@dataclass(frozen=True)
class StartingPoints:
    """The supplies of one graph's signatures."""

    by_name: Mapping[str, StartingCalls]
    #: By signature, which of the user's calls and datasets are meant for it.
    given: Mapping[str, tuple[int, ...]]
    #: Why some of the model's warm-up requests cannot be made.
    warm_up_error: str | None
    #: Whether any signature may write state.
    stateful: bool
    #: Whether any has a random op. With a seed, its values depend on the calls before.
    random: bool


def supplies_for(
    model: Model, graph: Graph, given: Sequence[Given], batch: int | None
) -> StartingPoints:
    requests = model.path / WARM_UP
    size = model.outline.size + (requests.stat().st_size if os.path.isfile(requests) else 0)
    return guard.run(model.name, lambda: _supplies(model, graph, given, batch), size)


def _supplies(
    model: Model, graph: Graph, given: Sequence[Given], batch: int | None
) -> StartingPoints:
    warm_ups, error = _warm_ups(model)
    own = {name: _fitting(graph, name, given, batch) for name in graph.signatures}
    by_name = {
        name: StartingCalls(
            tuple(own[name].values()),
            tuple(_fitting(graph, name, warm_ups, None).values()),
            tuple(Guesser(graph, name, model.path, model.outline.id_limits).candidates()),
            tuple(own[name]),
        )
        for name in graph.signatures
    }
    used = {op for signature in graph.signatures.values() for op in graph.ops_of(signature)}
    lite = model.outline.tflite
    stateful = any(map(ops.WRITES.match, used)) or bool(lite and lite.writes_variables)
    return StartingPoints(
        by_name,
        {name: tuple(own[name]) for name in own},
        error,
        stateful,
        not used.isdisjoint(ops.RANDOM),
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


def _fitting(
    graph: Graph, name: str, given: Sequence[Given], batch: int | None
) -> dict[int, WrittenCall]:
    signature, found = graph.signatures[name], {}
    for i, one in enumerate(given):
        if isinstance(one, GivenCall):
            found[i] = one.fitted(name, signature)
        else:
            features = examples.parsed_features(graph, signature).values()
            parsed = {
                feature.key.decode("utf-8", "replace") for some in features for feature in some
            }
            found[i] = one.fitted(name, signature, parsed, dataset_role(i), batch)
    return {i: call for i, call in found.items() if call}


def dataset_role(number: int) -> str:
    return f"data{number}"
