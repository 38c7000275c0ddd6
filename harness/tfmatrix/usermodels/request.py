"""What `check` is asked to do: by its command line, or by `models` in `matrix.yaml`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Self

from tfmatrix.config.fields import check_as_of
from tfmatrix.config.project import model_problems
from tfmatrix.envs.locks import today
from tfmatrix.errors import BadInput, Invalid, Problem
from tfmatrix.jobs.job import PLAIN_CPU
from tfmatrix.model.project import Device, GatedModel, Project, Waiver
from tfmatrix.model.versions import Term
from tfmatrix.results.answers import CheckOptions

_AS_OF = "TFMATRIX_AS_OF"


@dataclass(frozen=True)
class Selection:
    """Some paths whose models are all checked in the same way."""

    paths: Sequence[str | Path]
    tf: Sequence[Term]
    baseline: Sequence[Term]
    options: CheckOptions
    #: Its key under `models`, if it comes from there.
    name: str | None = None
    waiver: Waiver | None = None
    #: The options that the command line gave, which for a path are all of them.
    typed: CheckOptions | None = None
    #: Measure only these steps, where a model has any of them.
    only: Sequence[str] = ()
    #: The device that `options` names. `selections` looks it up.
    device: Device = PLAIN_CPU

    def on_its_device(self, project: Project) -> Self:
        return replace(self, device=project.device(self.options.device or PLAIN_CPU.name))

    def with_a_day(self) -> Self:
        """Settle which day's install is meant, so that results and rerun lines can repeat it."""
        try:
            as_of = self.options.as_of or check_as_of(os.environ.get(_AS_OF) or "today")
        except Invalid as error:
            raise BadInput(Problem(str(error), error.hint, _AS_OF)) from None
        as_of = str(today()) if as_of == "today" else as_of
        if as_of != "release" and as_of > str(today() + timedelta(days=1)):
            raise BadInput(Problem(f"{as_of} has not come yet", where="--as-of"))
        return replace(self, options=self.options.model_copy(update={"as_of": as_of}))


def selections(typed: Selection, project: Project) -> list[Selection]:
    """A path that is a key under `models` means that entry. With no path, all entries are meant."""
    names = [str(path) for path in typed.paths if str(path) in project.models]
    names = list(dict.fromkeys(names) if typed.paths else project.models)
    paths = [path for path in typed.paths if str(path) not in project.models]
    if not (names or paths):
        hint = "Name one, or run `tfmatrix init` in their folder to list them in a matrix.yaml."
        raise BadInput(Problem("no model is named, and matrix.yaml has no `models`", hint))
    if problems := model_problems(project, names):
        raise BadInput(*problems)
    own = [Selection(paths, typed.tf, typed.baseline, typed.options)] if paths else []
    found = [*(_gated(name, project.models[name], typed) for name in names), *own]
    return [selection.on_its_device(project).with_a_day() for selection in found]


def _gated(name: str, model: GatedModel, typed: Selection) -> Selection:
    """Flags add to the entry's steps, settings, packages, imports and variables."""
    flags = typed.options
    modules = (os.path.relpath(name) if name.endswith(".py") else name for name in model.imports)
    limit, drop = flags.max_slowdown or model.max_slowdown, flags.max_accuracy_drop
    options = CheckOptions(
        inputs=flags.inputs or tuple(map(os.path.relpath, model.inputs)),
        steps=(*model.steps, *flags.steps),
        tolerance=model.tolerance if flags.tolerance is None else flags.tolerance,
        packages=(*model.packages, *flags.packages),
        imports=(*modules, *flags.imports),
        variables={**model.variables, **flags.variables},
        outputs=dict(model.outputs),
        runtimes=flags.runtimes or model.runtimes,
        settings=(*model.settings, *flags.settings),
        device=flags.device or model.device,
        batch=flags.batch or model.batch,
        labels=flags.labels or model.labels,
        max_accuracy_drop=model.max_accuracy_drop if drop is None else drop,
        pixels=flags.pixels or model.pixels,
        against=flags.against or (os.path.relpath(model.against) if model.against else None),
        uses=flags.uses or model.uses,
        compile=model.compile and flags.compile,
        build=flags.build or (os.path.relpath(model.build) if model.build else None),
        as_of=flags.as_of or model.as_of,
        python=flags.python or model.python,
        safe_mode=model.safe_mode and flags.safe_mode,
        perf=flags.perf or limit is not None,
        max_slowdown=limit,
        allow=tuple(map(os.path.relpath, model.access.paths)),
        allow_network=model.access.network,
    )
    tf, baseline = typed.tf or model.tf, typed.baseline or model.baseline
    return Selection([model.path], tf, baseline, options, name, model.waiver, flags)
