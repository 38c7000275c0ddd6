"""Turn each signature of a model into a case, with the inputs to try on it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from packaging.version import Version

from tfmatrix.commands.check.given import WARM_UP, GivenCall, read_warm_ups
from tfmatrix.commands.check.guessing import Guesser
from tfmatrix.formats import protos
from tfmatrix.formats.discovery import Model
from tfmatrix.formats.savedmodel.blockers import inspect_model
from tfmatrix.model.case import Case, Requirements, Variant
from tfmatrix.model.progress import Progress
from tfmatrix.model.release import Extras
from tfmatrix.results.stored import CheckOptions
from tfmatrix.steps.registry import STEPS
from tfmatrix.steps.step import InCheck
from tfmatrix.worker.graph import Graph
from tfmatrix.worker.messages import WrittenCall

Calls = tuple[WrittenCall, ...]


@dataclass(frozen=True)
class Inputs:
    """Calls to try on a signature, and where they came from."""

    #: `given`, `warm_up` or `generated`.
    source: str
    calls: Calls


@dataclass(frozen=True)
class Target:
    """One signature of one model, with all that is needed to make a case of it."""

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
    options: CheckOptions
    #: Which of the user's calls are meant for it.
    given: tuple[int, ...] = ()

    def case(self, calls: Calls, bare: bool = False, loaders_only: bool = False) -> Case:
        """Make a case of this signature. With no calls, only loading is measured."""
        signature = self.signature if calls else ""
        variant = Variant(self.labels, {}, signature, calls, self.options.tolerance)
        steps = [
            name
            for name, step in STEPS.items()
            if step.check is InCheck.ALWAYS
            or (step.check is InCheck.ON_REQUEST and name in self.options.steps)
            if step.loader or (calls and not loaders_only)
        ]
        return Case(
            id=self.model.name,
            path=self.model.source,
            title=self.model.name,
            links=(),
            model=self.model.folder,
            tags=self.tags,
            variants=(variant,),
            steps=dict.fromkeys(steps, "save"),
            requires=self.bare if bare else self.requires,
        )


def targets_of(
    model: Model, given: Sequence[GivenCall], options: CheckOptions, progress: Progress
) -> Iterator[Target]:
    """One target for each signature, so that one which writes variables harms no other."""
    proto = protos.read_model(model.folder)
    inspection, writer = inspect_model(proto), protos.writer_of(proto)
    extras = Extras(options.packages, allow_later=bool(options.packages))
    requires = Requirements(extras=extras, imports=options.imports, variables=options.variables)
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
            signature = graph.signatures.get(name)
            own = tuple(i for i, call in enumerate(given) if name and call.fitted(name, signature))
            yield Target(
                model, writer, graph.tags, labels, name, candidates, requires, bare, options, own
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
