"""Turn each signature of a model into a case, with the inputs to try on it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tfmatrix.config.sources import find_modules
from tfmatrix.errors import BadInput, Invalid, Problem, suggest
from tfmatrix.formats.discovery import Model
from tfmatrix.formats.keras import version_of
from tfmatrix.formats.packages import Package, package_of
from tfmatrix.jobs.step import InCheck
from tfmatrix.model.case import Case, Requirements, Source, StepOptions, Variant
from tfmatrix.model.isolation import Access
from tfmatrix.model.records import StepRecord
from tfmatrix.model.release import Extras, Release
from tfmatrix.model.variables import with_secrets
from tfmatrix.model.versions import branch
from tfmatrix.results.answers import CheckOptions
from tfmatrix.results.stored import Reach
from tfmatrix.runtimes.registry import LINES, parse_runtimes
from tfmatrix.runtimes.tensorflow import KerasOptions
from tfmatrix.runtimes.tflite import TfliteOptions
from tfmatrix.steps.registry import STEPS
from tfmatrix.usermodels.candidates import KERAS_3
from tfmatrix.usermodels.datasets import GivenDataset
from tfmatrix.usermodels.given import read_inputs
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.supplies import Given, StartingPoints, dataset_role, supplies_for
from tfmatrix.worker.messages import Exercise, Explored, Exploring, OutputRule, WrittenCall

#: These three bring Keras 2 back.
KERAS_2_PACKAGE, KERAS_2_MODULE = "tf_keras=={minor}.*", "tf_keras"
KERAS_2_VARIABLES = {"TF_USE_LEGACY_KERAS": "1"}
#: A move to a release converts with that release, and Keras is called as its users call it.
_OPTIONS: dict[str, StepOptions] = {
    "tflite": TfliteOptions(convert_on_reader=True),
    "keras_load": KerasOptions(predict=True),
}


@dataclass(frozen=True)
class Inputs:
    """The calls to make to a signature, where they came from, and how far they reach."""

    #: `given`, `warm_up` or `generated`, whichever is the first to have any.
    source: str
    calls: tuple[WrittenCall, ...]
    exercise: Exercise | None = None
    reach: Reach = field(default_factory=Reach)


NO_INPUTS = Inputs("generated", ())


@dataclass(frozen=True)
class EntryPoint:
    """One signature of one model, with all that is needed to make a case of it."""

    model: Model
    selection: Selection
    tags: tuple[str, ...]
    labels: Mapping[str, str]
    #: Empty when the tag set has none.
    signature: str
    supplies: StartingPoints
    rules: Mapping[str, OutputRule]
    #: The user has set each of its outputs aside.
    ignored: bool
    #: What the worker imports for the user's `--import`, and the files of those that are files.
    imports: tuple[str, ...]
    modules: Mapping[str, Source]
    #: The packages that its custom ops come from.
    packages: tuple[Package, ...]
    #: The files of the user's datasets that it may need.
    datasets: Mapping[str, Source]

    @property
    def given(self) -> tuple[int, ...]:
        """Which of the user's calls and datasets are meant for it."""
        return self.supplies.given.get(self.signature, ())

    @property
    def keeps_nothing(self) -> bool:
        """Whether no call can change what a later one gives. Custom ops may hide state."""
        own_ops = self.packages or self.imports or self.selection.options.packages
        return not (self.supplies.stateful or self.supplies.random or own_ops)

    @property
    def demands(self) -> dict[str, Any]:
        """What the user has asked of it, as the judge's `Pair` takes that."""
        options = self.selection.options
        asked = asked_steps(self.model, options) & {*(self.selection.only or STEPS)}
        return {"asked": asked, "max_slowdown": options.max_slowdown, "ignored": self.ignored}

    @property
    def exploring(self) -> Exploring:
        found = self.supplies.by_name
        supplies = found if self.supplies.stateful else {self.signature: found[self.signature]}
        tolerance = self.selection.options.tolerance
        return Exploring(
            self.tags, self.signature, (), self.rules, supplies=supplies, tolerance=tolerance
        )

    @property
    def unexplored(self) -> Inputs:
        """The calls to make if the search finds none, so that the loaders show what goes wrong."""
        supply = self.supplies.by_name[self.signature]
        return Inputs(
            "given" if supply.given else "generated", (*(supply.given or supply.guesses[0]),)
        )

    def inputs_from(self, record: StepRecord) -> Inputs:
        """The inputs that the search on a baseline has settled."""
        found, supply = record.found, self.supplies.by_name[self.signature]
        if not isinstance(found, Explored):
            return replace(self.unexplored, reach=Reach(refusal=record.message))
        warm_ups = () if found.warm_up_error else supply.warm_ups
        source = "given" if supply.given else "warm_up" if warm_ups else "generated"
        writers = tuple((name, tuple(calls)) for name, calls in found.exercise.writers)
        reach = Reach(
            generated=len(found.calls),
            turns=found.exercise.turns or None,
            branches=found.branches,
            missed=tuple(found.missed),
            warm_up_error=found.warm_up_error and f"a warm-up request fails: {found.warm_up_error}",
        )
        calls = (*supply.given, *warm_ups, *found.calls)
        return Inputs(source, calls, replace(found.exercise, writers=writers), reach)

    def needs(
        self, release: Release, bare: bool = False, keras_2: bool = False, pins: Sequence[str] = ()
    ) -> Requirements:
        """What it needs on a release. `bare` leaves out the packages that the user asked for."""
        options, saved_by = self.selection.options, self.model.outline.keras
        packages = [] if bare else list(options.packages)
        imports = [name for name in self.imports if not bare or name.endswith(".py")]
        known = [(p.requirement(release.version), p.module) for p in self.packages]
        variables = with_secrets(options.variables)
        keras_2 |= saved_by is not None and KERAS_3 <= version_of(saved_by) < (3, 0)
        if keras_2 and branch(release.version) >= KERAS_3:
            known.insert(0, (KERAS_2_PACKAGE, KERAS_2_MODULE))
            variables |= KERAS_2_VARIABLES
        wanted = [*(requirement for requirement, _ in known), *pins]
        packages += [one for one in wanted if _name(one) not in map(_name, packages)]
        imports = [*(module for _, module in known if module not in imports), *imports]
        # Such packages are often published weeks after their TensorFlow.
        extras = Extras(tuple(packages), allow_later=bool(packages))
        access = Access(tuple(map(os.path.realpath, options.allow)), options.allow_network)
        return Requirements(
            extras=extras, imports=tuple(imports), variables=variables, access=access
        )

    def steps(self, called: bool, loaders_only: bool = False) -> list[str]:
        outline, kind = self.model.outline, self.model.format
        usual = {kind.loader, *(["keras_load"] if outline.loads_in_keras else [])}
        wanted = usual | asked_steps(self.model, self.selection.options)
        return [
            name
            for name, step in STEPS.items()
            if kind in step.formats
            # A session does not say where it computed, so on a GPU it could prove nothing.
            if name in wanted or (step.check is InCheck.ALWAYS and not self.selection.device.gpu)
            if step.loader or (called and not loaders_only)
            if step.calls_functions or not (called and outline.functions_only)
        ]

    def case(self, inputs: Inputs, needs: Requirements, loaders_only: bool = False) -> Case:
        """Make a case of this signature. With no calls, only loading is measured."""
        options, calls = self.selection.options, inputs.calls
        steps = self.steps(bool(calls), loaders_only)
        variant = Variant(
            self.labels,
            {},
            self.signature if calls else "",
            calls,
            options.tolerance,
            options={name: chosen for name, chosen in _OPTIONS.items() if name in steps},
            outputs=self.rules,
            exercise=inputs.exercise,
        )
        others = [call for _, some in (inputs.exercise or Exercise()).writers for call in some]
        roles = {call.dataset.role for call in (*calls, *others) if call.dataset}
        return Case(
            id=self.model.name,
            path=self.model.source,
            title=self.model.name,
            links=(),
            model=self.model.path,
            tags=self.tags,
            variants=(variant,),
            steps=dict.fromkeys(steps, "save"),
            requires=needs,
            format=self.model.format,
            safe_mode=options.safe_mode,
            private=True,
            modules=self.modules,
            datasets={role: self.datasets[role] for role in sorted(roles)},
        )


def asked_steps(model: Model, options: CheckOptions) -> frozenset[str]:
    """The steps that the user has named, and those that run on a runtime which they have named."""
    runtimes = parse_runtimes(options.runtimes)
    return frozenset(
        name
        for name, step in STEPS.items()
        if _applies(name, model)
        if name in options.steps or (step.line and step.line.name in runtimes)
    )


def _applies(name: str, model: Model) -> bool:
    step = STEPS[name]
    measurable = step.check in (InCheck.ALWAYS, InCheck.ON_REQUEST) and model.format in step.formats
    return measurable and (step.calls_functions or not _has_only_functions(model))


def _has_only_functions(model: Model) -> bool:
    return model.outline.functions_only and any(graph.signatures for graph in model.outline.graphs)


def _impossible(model: Model, options: CheckOptions) -> Iterator[Problem]:
    """What was asked for, and cannot be done to this model."""
    asked = asked_steps(model, options)
    steps = [n for n in options.steps if n not in asked and STEPS[n].check is not InCheck.IGNORED]
    used = {runtime.name for name in asked if (runtime := STEPS[name].line)}
    runtimes = [LINES[name].title for name in parse_runtimes(options.runtimes) if name not in used]
    what = model.format.title + " with no signatures" * _has_only_functions(model)
    hint = "Check this model without that, in a command or an entry of matrix.yaml of its own."
    for name in (*(f"the step {step}" for step in steps), *runtimes):
        yield Problem(f"{name} does not take {what}", hint, model.name)


def find_entry_points(
    models: Sequence[Model], selection: Selection, use_all: bool = True
) -> list[EntryPoint]:
    """List the models' signatures. With `use_all`, whatever is given must be meant for one."""
    options = selection.options
    if problems := [problem for model in models for problem in _impossible(model, options)]:
        raise BadInput(*problems)
    given = [
        (name, one) for name in options.inputs for one in read_inputs(Path(os.path.abspath(name)))
    ]
    try:
        modules = find_modules(options.imports, Path.cwd())
    except Invalid as error:
        raise BadInput(Problem(str(error), error.hint, "--import")) from None
    supplied = [one for _, one in given]
    entry_points = [
        t for model in models for t in _entry_points(model, selection, supplied, modules)
    ]
    hint = "`tfmatrix inspect MODEL` lists each signature's inputs and outputs."
    for i, (name, one) in enumerate(given if use_all else ()):
        if not any(i in entry_point.given for entry_point in entry_points):
            raise BadInput(Problem(f"no signature takes {one.describe().rstrip(',')}", hint, name))
    for key in options.outputs.keys() - {
        key for entry_point in entry_points for key in entry_point.rules
    }:
        graphs = [graph for model in models for graph in model.outline.graphs]
        known = {key for g in graphs for s in g.signatures.values() for key in s.outputs}
        if use_all:
            where = f"models: {selection.name}: outputs"
            raise BadInput(
                Problem(f"no signature has the output '{key}'", suggest(key, known), where)
            )
    return entry_points


def _entry_points(
    model: Model,
    selection: Selection,
    given: Sequence[Given],
    modules: tuple[tuple[str, ...], Mapping[str, Source]],
) -> Iterator[EntryPoint]:
    """One entry point for each signature, which starts from a fresh load."""
    graphs, options = model.outline.graphs, selection.options
    ops = {node.op for graph in graphs for _, node in graph.all_nodes()}
    packages = tuple(dict.fromkeys(filter(None, map(package_of, sorted(ops)))))
    for graph in graphs:
        tags = {"tags": ",".join(graph.tags)} if len(graphs) > 1 else {}
        supplies = supplies_for(model, graph, given, options.batch)
        for name, signature in graph.signatures.items() or [("", None)]:
            outputs = (signature.outputs or options.outputs) if signature else ()
            rules = {key: rule for key, rule in options.outputs.items() if key in outputs}
            fed = supplies.given.values() if supplies.stateful else [supplies.given.get(name, ())]
            yield EntryPoint(
                model,
                selection,
                graph.tags,
                labels={**tags, **({"signature": name} if name else {})},
                signature=name,
                supplies=supplies,
                rules=rules,
                ignored=bool(outputs) and all(k in rules and rules[k].ignore for k in outputs),
                imports=modules[0],
                modules=modules[1],
                packages=packages,
                datasets={
                    dataset_role(i): one.source
                    for some in fed
                    for i in some
                    if isinstance(one := given[i], GivenDataset)
                },
            )


def _name(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement.format(minor="1.0", version="1.0.0")).name)
