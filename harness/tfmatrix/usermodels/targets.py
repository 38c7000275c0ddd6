"""Turn each signature of a model into a case, with the inputs to try on it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tfmatrix.config.sources import find_modules
from tfmatrix.errors import BadInput, Invalid, Problem, suggest
from tfmatrix.formats.discovery import Model
from tfmatrix.formats.keras import version_of
from tfmatrix.formats.packages import Package, package_of
from tfmatrix.model.case import Case, Requirements, Source, Variant
from tfmatrix.model.progress import Progress
from tfmatrix.model.release import Extras, Release
from tfmatrix.model.versions import branch, parse_runtimes
from tfmatrix.steps.registry import STEPS
from tfmatrix.steps.step import InCheck
from tfmatrix.usermodels.datasets import GivenDataset
from tfmatrix.usermodels.given import WARM_UP, GivenCall, read_inputs, read_warm_ups
from tfmatrix.usermodels.guessing import Guesser
from tfmatrix.usermodels.request import Selection
from tfmatrix.worker import examples
from tfmatrix.worker.graph import Graph
from tfmatrix.worker.messages import OutputRule, WrittenCall

Calls = tuple[WrittenCall, ...]
Given = GivenCall | GivenDataset

#: From this branch on, `tf.keras` is Keras 3, unless the three things below bring Keras 2 back.
KERAS_3 = (2, 16)
KERAS_2_PACKAGE, KERAS_2_MODULE = "tf_keras=={minor}.*", "tf_keras"
KERAS_2_VARIABLES = {"TF_USE_LEGACY_KERAS": "1"}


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
    selection: Selection
    tags: tuple[str, ...]
    labels: Mapping[str, str]
    #: Empty when the tag set has none.
    signature: str
    candidates: tuple[Inputs, ...]
    rules: Mapping[str, OutputRule]
    #: What the worker imports for the user's `--import`, and the files of those that are files.
    imports: tuple[str, ...]
    modules: Mapping[str, Source]
    #: The packages that its custom ops come from.
    packages: tuple[Package, ...]
    #: Which of the user's calls and datasets are meant for it, and the files of those datasets.
    given: tuple[int, ...]
    datasets: Mapping[str, Source]

    def needs(self, release: Release, bare: bool = False, keras_2: bool = False) -> Requirements:
        """What it needs on a release. `bare` leaves out the packages that the user asked for."""
        options, saved_by = self.selection.options, self.model.outline.keras
        packages = [] if bare else list(options.packages)
        imports = [name for name in self.imports if not bare or name.endswith(".py")]
        known = [(p.requirement(release.version), p.module) for p in self.packages]
        variables = dict(options.variables)
        keras_2 |= saved_by is not None and KERAS_3 <= version_of(saved_by) < (3, 0)
        if keras_2 and branch(release.version) >= KERAS_3:
            known.insert(0, (KERAS_2_PACKAGE, KERAS_2_MODULE))
            variables |= KERAS_2_VARIABLES
        packages += [wanted for wanted, _ in known if _name(wanted) not in map(_name, packages)]
        imports = [*(module for _, module in known if module not in imports), *imports]
        # Such packages are often published weeks after their TensorFlow.
        extras = Extras(tuple(packages), allow_later=bool(packages))
        return Requirements(extras=extras, imports=tuple(imports), variables=variables)

    def steps(self, calls: Calls, loaders_only: bool = False) -> list[str]:
        outline, kind, asked = self.model.outline, self.model.format, self.selection.options.steps
        runtimes = parse_runtimes(self.selection.options.runtimes)
        asked += tuple(
            n for n, step in STEPS.items() if step.runtime and step.runtime.name in runtimes
        )
        usual = {kind.loader, *(["keras_load"] if outline.loads_in_keras else [])}
        return [
            name
            for name, step in STEPS.items()
            if kind in step.formats
            if name in usual
            or step.check is InCheck.ALWAYS
            or (step.check is InCheck.ON_REQUEST and name in asked)
            if step.loader or (calls and not loaders_only)
            if step.calls_functions or not (calls and outline.functions_only)
        ]

    def case(self, calls: Calls, needs: Requirements, loaders_only: bool = False) -> Case:
        """Make a case of this signature. With no calls, only loading is measured."""
        options, signature = self.selection.options, self.signature if calls else ""
        return Case(
            id=self.model.name,
            path=self.model.source,
            title=self.model.name,
            links=(),
            model=self.model.path,
            tags=self.tags,
            variants=(
                Variant(self.labels, {}, signature, calls, options.tolerance, outputs=self.rules),
            ),
            steps=dict.fromkeys(self.steps(calls, loaders_only), "save"),
            requires=needs,
            format=self.model.format,
            safe_mode=options.safe_mode,
            modules=self.modules,
            datasets=self.datasets if any(call.dataset for call in calls) else {},
        )


def find_targets(
    models: Sequence[Model], selection: Selection, progress: Progress, use_all: bool = True
) -> list[Target]:
    """List the models' signatures. With `use_all`, whatever is given must be meant for one."""
    options = selection.options
    given = [
        (name, one) for name in options.inputs for one in read_inputs(Path(os.path.abspath(name)))
    ]
    try:
        modules = find_modules(options.imports, Path.cwd())
    except Invalid as error:
        raise BadInput(Problem(str(error), error.hint, "--import")) from None
    supplied = [one for _, one in given]
    targets = [
        t for model in models for t in _targets(model, selection, supplied, modules, progress)
    ]
    hint = "`tfmatrix inspect MODEL` lists each signature's inputs and outputs."
    for i, (name, one) in enumerate(given if use_all else ()):
        if not any(i in target.given for target in targets):
            raise BadInput(Problem(f"no signature takes {one.describe().rstrip(',')}", hint, name))
    for key in options.outputs.keys() - {key for target in targets for key in target.rules}:
        graphs = [graph for model in models for graph in model.outline.graphs]
        known = {key for g in graphs for s in g.signatures.values() for key in s.outputs}
        if use_all:
            where = f"models: {selection.name}: outputs"
            raise BadInput(
                Problem(f"no signature has the output '{key}'", suggest(key, known), where)
            )
    return targets


def _targets(
    model: Model,
    selection: Selection,
    given: Sequence[Given],
    modules: tuple[tuple[str, ...], Mapping[str, Source]],
    progress: Progress,
) -> Iterator[Target]:
    """One target for each signature, so that one which writes variables harms no other."""
    graphs, options = model.outline.graphs, selection.options
    ops = {node.op for graph in graphs for _, node in graph.all_nodes()}
    packages = tuple(dict.fromkeys(filter(None, map(package_of, sorted(ops)))))
    if others := [name for name in options.steps if model.format not in STEPS[name].formats]:
        progress.note(f"{model.name} is {model.format.title}, so it gets no {', '.join(others)}.")
    for graph in graphs:
        tags = {"tags": ",".join(graph.tags)} if len(graphs) > 1 else {}
        for name, signature in graph.signatures.items() or [("", None)]:
            own = _fitting(graph, name, given, options.batch) if name else {}
            candidates = (Inputs("given", tuple(own.values())),)  # never swapped for ours
            outputs = (signature.outputs or options.outputs) if signature else ()
            yield Target(
                model,
                selection,
                graph.tags,
                labels={**tags, **({"signature": name} if name else {})},
                signature=name,
                candidates=candidates if own else tuple(_made(model, graph, name, progress)),
                rules={key: rule for key, rule in options.outputs.items() if key in outputs},
                imports=modules[0],
                modules=modules[1],
                packages=packages,
                given=tuple(own),
                datasets={
                    f"data{i}": one.source for i in own if isinstance(one := given[i], GivenDataset)
                },
            )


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
            found[i] = one.fitted(name, signature, parsed, f"data{i}", batch)
    return {i: call for i, call in found.items() if call}


def _made(model: Model, graph: Graph, name: str, progress: Progress) -> Iterator[Inputs]:
    """The inputs to try when the user gives none: the warm-up requests, and then our guesses."""
    if not name:
        return
    try:
        if warm_ups := _fitting(graph, name, read_warm_ups(model.path), None):
            yield Inputs("warm_up", tuple(warm_ups.values()))
    except ValueError as error:
        progress.note(f"warning: {model.name}: cannot use {WARM_UP}: {error}")
    for guess in Guesser(graph, name, model.path, model.outline.id_limits).candidates():
        yield Inputs("generated", guess)


def _name(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement.format(minor="1.0", version="1.0.0")).name)
