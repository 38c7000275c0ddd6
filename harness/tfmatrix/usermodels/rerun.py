"""Write the command that checks one model again."""

import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tfmatrix.jobs.step import PREDICT, TRAIN
from tfmatrix.model.isolation import Access
from tfmatrix.model.plan import Cell
from tfmatrix.model.project import Project
from tfmatrix.model.variables import env_argument
from tfmatrix.results.answers import BaselineOrigin, CheckOptions
from tfmatrix.results.describe import backend_arguments, path_argument, release_argument
from tfmatrix.steps.settings import last_of_each
from tfmatrix.usermodels.baselines import Baseline
from tfmatrix.usermodels.entry_points import KERAS_2_MODULE, KERAS_2_VARIABLES, EntryPoint
from tfmatrix.worker.messages import range_text

#: A flag, and the values with which it is given. None is left out.
Flag = tuple[str, Sequence[object]]


def flag_words(flags: Iterable[Flag]) -> list[str]:
    given = ((flag, value) for flag, values in flags for value in values if value is not None)
    return [word for flag, value in given for word in (flag, str(value))]


def data_flags(options: CheckOptions) -> list[Flag]:
    return [
        ("--inputs", options.inputs),
        ("--batch", [options.batch]),
        ("--labels", [options.labels]),
        ("--max-accuracy-drop", [options.max_accuracy_drop]),
        ("--pixels", [options.pixels and range_text(options.pixels)]),
    ]


@dataclass(frozen=True)
class Rerun:
    """Writes a cell's command, which also names any other models that its inputs are for."""

    entry_points: Sequence[EntryPoint]
    project: Project
    backend: str
    access: Access

    def __call__(self, settled: Baseline, cell: Cell) -> str:
        selection, own = settled.entry_point.selection, settled.entry_point.checked.source
        options, candidate = selection.typed or selection.options, settled.candidate
        users = [
            entry_point for entry_point in self.entry_points if entry_point.selection is selection
        ]
        mine = {
            i
            for entry_point in users
            if entry_point.checked.source == own
            for i in entry_point.given
        }
        others = [t.checked.source for t in users if mine and not set(t.given) <= mine]
        paths = [os.path.relpath(path) for path in dict.fromkeys([own, *others])]
        paths = [f"./{path}" if path in self.project.models else path for path in paths]
        words = list(map(path_argument, [selection.name] if selection.name else paths))
        named = candidate.origin is not BaselineOrigin.STAND_IN  # or it could prove more
        setup, keras_2 = settled.setup, settled.setup.keras_2
        variables = options.variables | (KERAS_2_VARIABLES if keras_2 else {})
        remedy = [KERAS_2_MODULE] if keras_2 else []
        uses = [use for use in options.uses if setup.compile or use != TRAIN]
        flags: list[Flag] = [
            ("--tf", [release_argument(cell.reader)]),
            ("--baseline", [release_argument(settled.release)] if named else []),
            *(data_flags(options) if mine else [("--batch", [options.batch])]),
            ("--against", [options.against]),
            ("--use", [",".join(uses) or (PREDICT if options.uses else None)]),
            ("--build", [options.build]),
            ("--as-of", [selection.options.as_of]),
            ("--python", [setup.python if setup.trial else options.python]),
            ("--steps", [",".join(options.steps) or None]),
            ("--runtime", [f"{name}={version}" for name, version in cell.asked.items()]),
            ("--set", last_of_each((*options.settings, *setup.settings))),
            ("--device", [options.device]),
            ("--tolerance", [options.tolerance]),
            ("--with", [*options.packages, *remedy, *(setup.pins if setup.trial else ())]),
            ("--import", [*remedy, *options.imports]),
            ("--env", [env_argument(*item) for item in variables.items()]),
            ("--max-slowdown", [options.max_slowdown]),
        ]
        words += flag_words(flags)
        switches = {"--perf": options.perf, "--no-safe-mode": not options.safe_mode}
        switches["--no-compile"] = not (options.compile and (setup.compile or not setup.trial))
        words += [flag for flag, given in switches.items() if given]
        words += backend_arguments(self.backend, [cell.reader, settled.release])
        return shlex.join(["tfmatrix", "check", *words, *self.access.flags, "--no-cache"])
