"""Settle the models that are to be migrated, each with the code that its baseline can run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tfmatrix.formats.discovery import Model
from tfmatrix.jobs.step import PREDICT, SERVE, TRAIN
from tfmatrix.model.case import installed_only
from tfmatrix.model.release import KERAS, KERAS_3, Release
from tfmatrix.model.versions import branch
from tfmatrix.results.answers import BaselineOrigin
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.usermodels.baselines import Baseline
from tfmatrix.usermodels.candidates import Candidate
from tfmatrix.usermodels.entry_points import EntryPoint
from tfmatrix.usermodels.finding import find_entry_points
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.settling import announce, candidates_for, settle
from tfmatrix.worker.formats import MAIN_SIGNATURE, SAVED_MODEL


@dataclass(frozen=True)
class Original:
    """A model with its signatures settled, and what its new form is to be run with."""

    signatures: Sequence[Baseline]
    #: The original's selection, but with the target's imports, and in safe mode.
    target: Selection

    @property
    def main(self) -> Baseline:
        named = (one for one in self.signatures if one.entry_point.signature == MAIN_SIGNATURE)
        return next(named, self.signatures[0])


def for_keras_3(selection: Selection, imports: Sequence[str]) -> Selection:
    """How a migrated file is run: with its own code, compiled, and in safe mode."""
    changes = {"imports": tuple(imports), "safe_mode": True, "compile": True, "steps": ()}
    changes |= {"perf": False, "max_slowdown": None, "outputs": {}, "settings": ()}
    runtimes = tuple(one for one in selection.options.runtimes if one.startswith(f"{KERAS.name}="))
    options = selection.options.model_copy(update={**changes, "runtimes": runtimes})
    return replace(selection, options=options, only=())


def originals_of(
    models: Sequence[Model],
    selection: Selection,
    baseline_imports: Sequence[str],
    planner: Planner,
    executor: Executor,
) -> list[Original]:
    """The files of `--import` hold ported code, which a baseline gets only if it can run them.

    A SavedModel never gets them, since it has the traces of the code as it was.
    """
    options = selection.options
    installed = installed_only(options.imports)
    uses = () if set(options.uses) <= {SERVE} else (PREDICT, *{TRAIN}.intersection(options.uses))

    def listed(some: Sequence[Model], imports: Sequence[str]) -> list[EntryPoint]:
        side = options.model_copy(update={"imports": tuple(imports), "uses": uses})
        return find_entry_points(
            some, replace(selection, options=side), executor.new_folder, len(some) == len(models)
        )

    entry_points = listed(models, baseline_imports or installed)
    announce(entry_points, planner, executor)
    found: list[Baseline] = []
    files = [model for model in models if model.format != SAVED_MODEL]
    if files and not baseline_imports and len(installed) < len(options.imports):
        with_code = listed(files, options.imports)
        tried = settle(with_code, planner, executor, choose=lambda *how: _candidates(*how)[:1])
        found = [one for one in tried if one.runs]
    done = {one.entry_point.model.name for one in found}
    left = [one for one in entry_points if one.model.name not in done]
    found += settle(left, planner, executor, counted=True, choose=_candidates)
    target = for_keras_3(selection, options.imports)
    return [
        Original([one for one in found if one.entry_point.model.name == model.name], target)
        for model in models
    ]


def _candidates(
    entry_point: EntryPoint, reader: Release | None, planner: Planner
) -> list[Candidate]:
    """Keras 3 cannot stand in for Keras 2, whose answers are what is to be kept."""
    return [
        one
        for one in candidates_for(entry_point, reader, planner)
        if one.origin is not BaselineOrigin.STAND_IN
        or branch(one.release.version) < KERAS_3
        or not entry_point.model.outline.has_keras_2
    ]
