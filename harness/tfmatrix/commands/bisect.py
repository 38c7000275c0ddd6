"""The job of `bisect`: follow a case or a model along a line of releases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tfmatrix.config.discovery import load_cases
from tfmatrix.errors import BadInput, Problem
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.run.executor import open_run
from tfmatrix.run.runner import Machine
from tfmatrix.runtimes.registry import parse_runtimes
from tfmatrix.search.failing import is_a_model, refuse_model_options
from tfmatrix.search.releases.bisect import next_probes
from tfmatrix.search.releases.following import follow
from tfmatrix.search.releases.models import cases_of
from tfmatrix.search.releases.probing import Search, run_searches, searches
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
    if of_a_model and not typed.options.as_of:  # many old releases do not start as of today
        typed = replace(typed, options=typed.options.model_copy(update={"as_of": "release"}))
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
        for search in wanted:
            follow(search, typed.tf, parse_runtimes(typed.options.runtimes), steps, planner)
        run_searches(planner, executor, wanted, next_probes)
    return wanted
