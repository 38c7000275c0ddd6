"""A model's signatures, each with the inputs to try on it, as cases for the planner."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from packaging.version import Version

from harness.analysis.check.given import WARM_UP, GivenCall, read_warm_ups
from harness.analysis.check.guessing import Guesser
from harness.analysis.check.judge import LOADERS
from harness.analysis.savedmodel.blockers import inspect_model
from harness.analysis.savedmodel.finding import Model
from harness.formats import protos
from harness.model.case import Case, IreeOptions, Requirements, Variant
from harness.model.outcomes import STEPS
from harness.model.progress import Progress
from harness.worker.graph import Graph

Calls = tuple[Mapping[str, Any], ...]


@dataclass(frozen=True)
class Inputs:
    #: `given`, `warm_up` or `generated`.
    source: str
    calls: Calls


@dataclass(frozen=True)
class Target:
    model: Model
    written_by: Version | None
    tags: tuple[str, ...]
    labels: Mapping[str, str]
    #: Empty when the tag set has none.
    signature: str
    candidates: tuple[Inputs, ...]
    requires: Requirements
    #: What the model's own ops need, without anything that the user asked for.
    bare: Requirements
    tolerance: float | None
    #: Which of the user's calls are meant for it.
    given: tuple[int, ...] = ()

    def case(self, calls: Calls, steps: Sequence[str] = (), bare: bool = False) -> Case:
        """With no calls, only loading is measured."""
        signature = self.signature if calls else ""
        variant = Variant(self.labels, {}, signature, calls, self.tolerance, IreeOptions())
        wanted = [*LOADERS, *(steps if calls else ())]
        return Case(
            id=self.model.name,
            path=self.model.source,
            title=self.model.name,
            links=(),
            model=self.model.folder,
            tags=self.tags,
            variants=(variant,),
            steps={step: "save" for step in STEPS if step in wanted and step != "save"},
            requires=self.bare if bare else self.requires,
        )


def targets_of(
    model: Model,
    given: Sequence[GivenCall],
    requires: Requirements,
    tolerance: float | None,
    progress: Progress,
) -> Iterator[Target]:
    """Each signature is a cell with a fresh load, so one that writes variables harms no other."""
    proto = protos.read_model(model.folder)
    inspection = inspect_model(proto)
    bare = Requirements(variables=requires.variables)
    if any(blocker.package for blocker in inspection.blockers):
        requires, bare = _with_text(requires), _with_text(bare)
    try:
        warm_ups = read_warm_ups(model.folder)
    except ValueError as error:
        progress.note(f"warning: {model.name}: cannot use {WARM_UP}: {error}")
        warm_ups = []
    graphs = [Graph(meta_graph) for meta_graph in proto.meta_graphs]
    for graph in graphs:
        tags = {"tags": ",".join(graph.tags)} if len(graphs) > 1 else {}
        for name in graph.signatures or [""]:
            candidates = tuple(_candidates(model, graph, name, given, warm_ups)) if name else ()
            labels = {**tags, **({"signature": name} if name else {})}
            fitting = (
                i for i, c in enumerate(given) if name and c.fitted(name, graph.signatures[name])
            )
            writer = protos.writer_of(proto)
            yield Target(
                model,
                writer,
                graph.tags,
                labels,
                name,
                candidates,
                requires,
                bare,
                tolerance,
                tuple(fitting),
            )


def _candidates(
    model: Model, graph: Graph, name: str, given: Sequence[GivenCall], warm_ups: Sequence[GivenCall]
) -> Iterator[Inputs]:
    for source, supplied in (("given", given), ("warm_up", warm_ups)):
        if calls := tuple(
            filter(None, (call.fitted(name, graph.signatures[name]) for call in supplied))
        ):
            yield Inputs(source, calls)
            if source == "given":
                return  # never swap the user's inputs for ours in silence
    for guess in Guesser(graph, name, model.folder).candidates():
        yield Inputs("generated", guess)


def _with_text(requires: Requirements) -> Requirements:
    packages = requires.extras.packages
    if not any(package.replace("_", "-").startswith("tensorflow-text") for package in packages):
        packages += ("tensorflow-text=={minor}.*",)
    # It is often published weeks after its TensorFlow.
    extras = replace(requires.extras, packages=packages, allow_later=True)
    return replace(requires, extras=extras, imports=(*requires.imports, "tensorflow_text"))
