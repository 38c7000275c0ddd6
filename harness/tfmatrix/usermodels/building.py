"""Learn the inputs of a file of weights, by having the user's function make its model."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tfmatrix.config.sources import find_builder, find_modules
from tfmatrix.errors import BadInput, Fault, Invalid, Problem
from tfmatrix.formats import protos
from tfmatrix.formats.discovery import Model
from tfmatrix.jobs.job import JobKind
from tfmatrix.model.case import Source
from tfmatrix.model.outcomes import SAVE
from tfmatrix.results.answers import CheckOptions
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.steps.attempt import Attempt
from tfmatrix.usermodels.baselines import cell_of, needs_on
from tfmatrix.usermodels.entry_points import NO_INPUTS, EntryPoint
from tfmatrix.usermodels.installs import with_python
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.settling import candidates_for, readers_of
from tfmatrix.usermodels.supplies import StartingPoints
from tfmatrix.worker.formats import MAIN_SIGNATURE, WEIGHTS, entry_points
from tfmatrix.worker.graphs.graph import Graph
from tfmatrix.worker.messages import Built

BUILD_ROLE = "build"
_BUILD = JobKind("build", 1, "jobs.building.run", reads=())
_NO_SUPPLIES = StartingPoints({}, None, False, False, {}, {}, {})


def builder(options: CheckOptions) -> tuple[str, Source]:
    """The function as a job names it, and the files that it needs."""
    try:
        code = find_builder(str(options.build), Path.cwd())
    except Invalid as error:
        raise BadInput(Problem(str(error), error.hint, "--build")) from None
    file = os.path.relpath(code.file, code.root)
    return f"{BUILD_ROLE}/{file}:{code.function}", (code.root, code.named)


def imported(options: CheckOptions) -> tuple[tuple[str, ...], dict[str, Source]]:
    """The modules of `--import` as a job names them, and the files that they need."""
    try:
        return find_modules(options.imports, Path.cwd())
    except Invalid as error:
        raise BadInput(Problem(str(error), error.hint, "--import")) from None


def with_signatures(
    models: Sequence[Model], selection: Selection, planner: Planner, executor: Executor
) -> list[Model]:
    if selection.options.build and not any(model.format == WEIGHTS for model in models):
        hint = "It is for a checkpoint without a .meta file, or a file that `save_weights` wrote."
        raise BadInput(Problem("no file here holds only weights", hint, "--build"))
    if selection.options.build and not executor.is_local:
        raise BadInput(Problem("--build runs on this machine", "Leave --scheduler out."))
    return [
        _described(model, _built(model, selection, planner, executor))
        if model.format == WEIGHTS
        else model
        for model in models
    ]


def _built(model: Model, selection: Selection, planner: Planner, executor: Executor) -> Built:
    """Ask the baseline, or else one of its stand-ins."""
    build, source = builder(selection.options)
    imports, modules = imported(selection.options)
    modules[BUILD_ROLE] = source
    bare = EntryPoint(
        model, selection, (), {}, "", _NO_SUPPLIES, {}, False, imports, modules, (), build
    )
    reader, failures = readers_of(selection, planner)[-1], []
    for listed in candidates_for(bare, reader, planner):
        one = with_python(bare, listed, reader, planner)
        case = bare.case(NO_INPUTS, needs_on(bare, one))
        cell = cell_of(bare, case, one.release, one.release, planner.project)
        record = Attempt(cell, executor.jobs).task(SAVE).run(_BUILD, None)
        if isinstance(record.found, Built):
            return record.found
        failures.append((one, record))
    one, record = failures[0]
    cause = f"{selection.options.build} makes no model on {one}: {record.message}"
    if not record.environments:
        raise Fault(cause)
    raise BadInput(
        Problem(cause, "If it is written for another release, name that with --baseline.")
    )


def _described(model: Model, built: Built) -> Model:
    meta = protos.new("MetaGraphDef")
    entry_points.add_bare_signatures(meta, {MAIN_SIGNATURE: built.signature})
    outline = replace(
        model.outline,
        graphs=[Graph(meta)],
        id_limits=built.id_limits,
        compiled=built.compiled,
        has_keras_2=built.is_keras,
    )
    return replace(model, outline=outline)
