"""Make cases of a model's signatures, so that `bisect` can follow a model as it does a case."""

from dataclasses import replace
from pathlib import Path

from tfmatrix.errors import Fault
from tfmatrix.formats.discovery import find_models
from tfmatrix.model.case import Case, Writer
from tfmatrix.model.progress import Progress
from tfmatrix.model.versions import parse_set
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.usermodels.building import with_signatures
from tfmatrix.usermodels.finding import find_entry_points
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.settling import settle


def cases_of(
    selection: Selection, planner: Planner, executor: Executor, progress: Progress
) -> list[Case]:
    """A case for each signature that can be checked. The baseline gives the right answers."""
    found = find_models(
        map(Path, selection.paths), executor.new_folder(), bool(selection.options.build)
    )
    models = with_signatures(found.models, selection, planner, executor)
    cases = []
    entry_points = find_entry_points(models, selection, executor.new_folder)
    for one in settle(entry_points, planner, executor, for_a_search=True):
        if not one.runs:
            progress.note(f"Passed over {one.entry_point.signature}: {one.message}")
            continue
        case = one.control(planner.project).case
        (span,) = parse_set([str(one.release)]).spans
        progress.note(f"{case.id} is compared with {one.release}.")
        own = case.requires.extras
        readers = replace(own, pins=(), python=selection.options.python, day=selection.options.day)
        needs = replace(case.requires, extras=readers)
        cases.append(replace(case, requires=needs, written_by=Writer(span, own)))
    if not cases:
        raise Fault("no signature of this model could be checked", "Give it inputs with --inputs.")
    return cases
