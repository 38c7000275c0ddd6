"""The job of `bisect`: follow a case or a model along a line of releases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tfmatrix.config.discovery import load_cases
from tfmatrix.errors import BadInput, Problem
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.release import Release, ReleaseLine, RuntimeRelease
from tfmatrix.run.executor import open_run
from tfmatrix.run.runner import Machine
from tfmatrix.runtimes.registry import LINES, parse_runtimes
from tfmatrix.search.failing import is_a_model, refuse_model_options
from tfmatrix.search.releases.bisect import next_probes
from tfmatrix.search.releases.lines import by_branch
from tfmatrix.search.releases.models import cases_of
from tfmatrix.search.releases.probing import Along, Search, run_searches, searches
from tfmatrix.steps.registry import STEPS
from tfmatrix.usermodels.request import Selection, selections


def bisect(
    typed: Selection,
    variant: Mapping[str, Sequence[str]],
    project: Project,
    machine: Machine,
    progress: Progress,
) -> Sequence[Search]:
    """Make the searches, and fill in what each has seen. `typed` has one name as its path."""
    name, steps = str(typed.paths[0]), typed.options.steps
    of_a_model = is_a_model(name, project)
    (selection,) = selections(typed, project) if of_a_model else [typed.on_its_device(project)]
    if not of_a_model:
        refuse_model_options(typed, "a case")
        if typed.baseline:
            raise BadInput(Problem("a case names its own writer, so --baseline is for a model"))
        wanted = searches(load_cases([name], project), selection.device, steps, variant)
    with open_run(project, replace(machine, must_confine=of_a_model), progress) as (
        planner,
        executor,
    ):
        if of_a_model:
            cases = cases_of(selection, planner, executor, progress)
            wanted = searches(cases, selection.device, steps, variant)
        asked = planner.runtimes.resolve(parse_runtimes(typed.options.runtimes), everything=True)
        moving = [name for name, releases in asked.items() if len(releases) > 1]
        readers = planner.resolve(typed.tf, everything=not moving)
        if moving and (len(moving) > 1 or len(readers) > 1):
            hint = "Name one release of TensorFlow, or one of each runtime."
            raise BadInput(Problem("bisect follows one line of releases at a time", hint))
        along = (
            Along(LINES[moving[0]], readers[0], _by_version(asked[moving[0]])) if moving else None
        )
        for search in wanted:
            search.lines, search.along = by_branch([*along.releases] if along else readers), along
            search.runtimes = {name: found for name, found in asked.items() if name not in moving}
            for name in asked:
                search.steps = _steps_on(search, LINES[name], steps, name in moving)
        run_searches(planner, executor, wanted, next_probes)
    return wanted


def _by_version(releases: Sequence[RuntimeRelease]) -> dict[Release, RuntimeRelease]:
    for one in (one for one in releases if one.version is None):
        cause = f"{one.spec} has no version, so bisect cannot put it in order"
        raise BadInput(Problem(cause, "Compare it with the others by `tfmatrix run --runtime`."))
    return {Release(one.version): one for one in releases if one.version}


def _steps_on(
    search: Search, runtime: ReleaseLine, asked: Sequence[str], moving: bool
) -> tuple[str, ...]:
    """Along a runtime, only the steps that run on it can change."""
    own = tuple(
        name
        for name in asked or search.case.steps
        if STEPS[name].line == runtime
        if not search.variant.toolchain_named(name)
    )
    if not own:
        hint = "A case that names a toolchain keeps that one."
        raise BadInput(Problem(f"no such step of {search.name} runs on {runtime.title}", hint))
    return own if moving else search.steps
