"""Turn each signature of a model into a case, with the inputs to try on it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tfmatrix.formats.discovery import Model
from tfmatrix.formats.keras import version_of
from tfmatrix.formats.packages import Package
from tfmatrix.jobs.step import PREDICT, SERVE, TRAIN, InCheck
from tfmatrix.model.case import Case, Narrowing, Requirements, Source, StepOptions, Variant
from tfmatrix.model.isolation import Access
from tfmatrix.model.records import StepRecord
from tfmatrix.model.release import KERAS_3, Extras, Release
from tfmatrix.model.variables import with_secrets
from tfmatrix.model.versions import branch
from tfmatrix.results.answers import CheckOptions, DataRead
from tfmatrix.results.stored import Reach
from tfmatrix.runtimes.registry import parse_runtimes
from tfmatrix.runtimes.tensorflow import KerasOptions
from tfmatrix.runtimes.tflite import TfliteOptions
from tfmatrix.runtimes.training import TrainOptions
from tfmatrix.steps.registry import STEPS
from tfmatrix.steps.settings import by_step
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.setups import LOCKED, Setup
from tfmatrix.usermodels.supplies import StartingPoints
from tfmatrix.worker.formats import MAIN_SIGNATURE
from tfmatrix.worker.messages import (
    Counterpart,
    Exercise,
    Explored,
    Exploring,
    OutputRule,
    WrittenCall,
    range_text,
)

#: These three bring Keras 2 back.
KERAS_2_PACKAGE, KERAS_2_MODULE = "tf_keras=={minor}.*", "tf_keras"
KERAS_2_VARIABLES = {"TF_USE_LEGACY_KERAS": "1"}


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
    #: As in `Case`.
    build: str = ""
    #: With `--against`: the model that is checked, whose original `model` is.
    successor: Successor | None = None

    @property
    def checked(self) -> Model:
        return self.successor.entry_point.model if self.successor else self.model

    @property
    def datasets(self) -> dict[str, Source]:
        """The batches of the user's datasets that it may need."""
        calls = (call for supply in self.exploring.supplies.values() for call in supply.given)
        return self._sources(calls)

    def _sources(self, calls: Iterable[WrittenCall]) -> dict[str, Source]:
        roles = {call.dataset.role for call in calls if call.dataset and call.dataset.role}
        return {role: self.supplies.datasets[role] for role in sorted(roles)}

    def data_read(self, inputs: Inputs) -> Iterator[DataRead]:
        """How each of the user's datasets was read for it."""
        for file, fed in self.supplies.fed.get(self.signature, {}).values():
            used = (one.dataset for one in inputs.calls if one.dataset and one.dataset.role)
            own = [one for one in used if self.supplies.datasets[one.role][0] == fed.folder]
            if own:
                yield DataRead(
                    file=file,
                    signature=self.signature,
                    rows=fed.rows,
                    fed={key: tuple(columns) for key, columns in fed.fed.items()},
                    left_out=tuple(fed.left_out),
                    labels=fed.labels,
                    pixels=tuple(range_text(one.pixels) for one in own if one.pixels) or None,
                    notes=tuple(fed.notes),
                )

    @property
    def given(self) -> tuple[int, ...]:
        """Which of the user's calls and datasets are meant for it."""
        return self.supplies.given(self.signature)

    @property
    def keeps_nothing(self) -> bool:
        """Whether no call can change what a later one gives. Custom ops may hide state."""
        own_ops = self.packages or self.imports or self.selection.options.packages
        return not (self.supplies.stateful or self.supplies.random or own_ops)

    @property
    def demands(self) -> dict[str, Any]:
        """What the user has asked of it, as the judge's `Pair` takes that."""
        options = self.selection.options
        asked = asked_steps(self.checked, options) & {*(self.selection.only or STEPS)}
        return {"asked": asked, "max_slowdown": options.max_slowdown, "ignored": self.ignored}

    @property
    def exploring(self) -> Exploring:
        found = self.supplies.by_name
        supplies = found if self.supplies.stateful else {self.signature: found[self.signature]}
        options = self.selection.options
        asked = [STEPS[name] for name in asked_steps(self.checked, options)]
        return Exploring(
            self.tags,
            self.signature,
            (),
            self.rules,
            supplies=supplies,
            tolerance=options.tolerance,
            converted=any(step.is_a_conversion for step in asked),
            wide_integers=any(step.own_integers for step in asked),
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
        given = (call for index, call in enumerate(supply.given) if index not in found.idle)
        calls = (*given, *warm_ups, *found.calls)
        return Inputs(source, calls, replace(found.exercise, writers=writers), reach)

    def needs(self, release: Release, setup: Setup = LOCKED, bare: bool = False) -> Requirements:
        """What it needs on a release. `bare` leaves out the packages that the user asked for."""
        options, saved_by = self.selection.options, self.model.outline.keras
        packages = [] if bare else list(options.packages)
        imports = [name for name in self.imports if not bare or name.endswith(".py")]
        own = [package.on(release.version) for package in self.packages]
        known = [(package.requirement(release.version), package.module) for package in own]
        variables = with_secrets(options.variables)
        legacy = saved_by is not None and KERAS_3 <= version_of(saved_by) < (3, 0)
        if (setup.keras_2 or legacy) and branch(release.version) >= KERAS_3:
            known.insert(0, (KERAS_2_PACKAGE, KERAS_2_MODULE))
            variables |= KERAS_2_VARIABLES
        pins = tuple(
            pin for pin in setup.pins if setup.trial or _name(pin) not in map(_name, packages)
        )
        wanted = [*(one for one, _ in known), *(pin for package in own for pin in package.needs)]
        packages += [one for one in wanted if _name(one) not in map(_name, packages)]
        imports = [*(module for _, module in known if module not in imports), *imports]
        day = options.day if release.requirements else setup.day
        # Such packages are often published weeks after their TensorFlow.
        extras = Extras(tuple(packages), None, setup.python, bool(packages), day, pins)
        access = Access(tuple(map(os.path.realpath, options.allow)), options.allow_network)
        return Requirements(
            extras=extras, imports=tuple(imports), variables=variables, access=access
        )

    def steps(self, called: bool, loaders_only: bool = False, setup: Setup = LOCKED) -> list[str]:
        outline, kind, options = self.model.outline, self.model.format, self.selection.options
        uses = set(uses_of(self.model))
        if options.uses and not self.successor:  # whoever trains a model also evaluates it
            uses &= {*options.uses, *([PREDICT] if TRAIN in options.uses else [])}
        if not (self._trains and setup.compile):
            uses.discard(TRAIN)
        asked, usual = asked_steps(self.model, options), (kind.loader, "keras_load", TRAIN)
        # A session does not say where it computed, so on a GPU it could prove nothing.
        always = () if self.selection.device.gpu else (InCheck.ALWAYS,)
        return [
            name
            for name, step in STEPS.items()
            if kind in step.formats
            if name in asked or (step.use in uses and (name in usual or step.check in always))
            if step.loader or (called and not loaders_only)
            if step.calls_functions or not (called and outline.functions_only)
        ]

    @property
    def _trains(self) -> bool:
        options = self.selection.options
        has_optimizer = options.compile and (self.model.outline.compiled or TRAIN in options.uses)
        is_compared = self.successor is None or self.successor.trains
        return has_optimizer and self.signature == MAIN_SIGNATURE and is_compared

    def case(
        self, inputs: Inputs, needs: Requirements, loaders_only: bool = False, setup: Setup = LOCKED
    ) -> Case:
        """Make a case of this signature. With no calls, only loading is measured."""
        options, calls = self.selection.options, inputs.calls
        steps = self.steps(bool(calls), loaders_only, setup)
        # A move to a release converts with that release, and Keras is called as its users call it.
        chosen: dict[str, StepOptions] = {
            "tflite": TfliteOptions(convert_on_reader=True),
            "keras_load": KerasOptions(predict=True, compile=options.compile and setup.compile),
            **({TRAIN: TrainOptions(compile=True)} if TRAIN in options.uses else {}),
        }
        settings = by_step((*options.settings, *setup.settings))
        for name, values in settings.items():
            chosen[name] = replace(chosen.get(name) or STEPS[name].options(), **values)
        variant = Variant(
            self.labels,
            {},
            self.signature if calls else "",
            calls,
            options.tolerance,
            options={name: one for name, one in chosen.items() if name in (*steps, *settings)},
            outputs=self.rules,
            exercise=inputs.exercise,
            max_accuracy_drop=options.max_accuracy_drop,
        )
        others = [call for _, some in (inputs.exercise or Exercise()).writers for call in some]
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
            build=self.build,
            private=True,
            modules=self.modules,
            datasets=self._sources((*calls, *others)),
        )

    def target_case(self, inputs: Inputs, release: Release, setup: Setup) -> Case:
        """The case for a target release. A successor goes through its own format's loader."""
        if self.successor is None:
            return self.case(inputs, self.needs(release, setup), setup=setup)
        new, counterparts = self.successor.entry_point, self.successor.counterparts
        own = self.case(inputs, new.needs(release, setup), setup=setup)
        steps = {new.model.format.loader, *asked_steps(new.model, self.selection.options)}
        steps |= {TRAIN} & own.steps.keys()
        variant = replace(
            own.variants[0],
            signature=new.signature if inputs.calls and "" in counterparts else "",
            counterparts=counterparts,
            narrowing=self.successor.narrowing,
        )
        return replace(
            own,
            path=new.model.source,
            model=new.model.path,
            format=new.model.format,
            build=new.build,
            modules={**self.modules, **new.modules},
            tags=new.tags,
            safe_mode=new.selection.options.safe_mode,
            variants=(variant,),
            steps={name: "save" for name in STEPS if name in steps},
        )


@dataclass(frozen=True)
class Successor:
    """The signature of a retrained, converted or migrated model that stands for an original's."""

    entry_point: EntryPoint
    counterparts: Mapping[str, Counterpart]
    narrowing: Narrowing | None
    #: It has the original's weights and optimizer, so it must learn as that does.
    trains: bool = False


def uses_of(model: Model) -> list[str]:
    """The uses that a model's format allows."""
    in_keras = [PREDICT, TRAIN] if model.outline.loads_in_keras else []
    return in_keras if model.format.loader == "keras_load" else [SERVE, *in_keras]


def asked_steps(model: Model, options: CheckOptions) -> frozenset[str]:
    """The steps that the user has named, and those that run on a runtime which they have named."""
    runtimes, named = parse_runtimes(options.runtimes), named_steps(options)
    return frozenset(
        name
        for name, step in STEPS.items()
        if _applies(name, model)
        if name in named or (step.line and step.line.name in runtimes)
    )


def named_steps(options: CheckOptions) -> list[str]:
    """A setting names its step too."""
    return list(dict.fromkeys((*options.steps, *by_step(options.settings))))


def _applies(name: str, model: Model) -> bool:
    step = STEPS[name]
    measurable = step.check in (InCheck.ALWAYS, InCheck.ON_REQUEST) and model.format in step.formats
    return measurable and (step.calls_functions or not has_only_functions(model))


def has_only_functions(model: Model) -> bool:
    return model.outline.functions_only and any(graph.signatures for graph in model.outline.graphs)


def _name(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement.format(minor="1.0", version="1.0.0")).name)
