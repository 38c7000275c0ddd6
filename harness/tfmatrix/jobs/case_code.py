"""The arguments and the folders of a job that runs a function of the case."""

from collections.abc import Sequence

from tfmatrix.jobs.step import Task
from tfmatrix.model.case import Export
from tfmatrix.worker.messages import CaseFunction, WrittenCall


def function_args(
    task: Task, code: Export, signature: str, calls: Sequence[WrittenCall] = ()
) -> CaseFunction:
    variant, paths = task.cell.variant, (code.file, task.cell.case.path.parent)
    file, folder = (path.relative_to(code.root).as_posix() for path in paths)
    rules = variant.outputs if any(call.returned for call in calls) else {}
    return CaseFunction(
        task.reading.tags, signature, file, folder, code.function, variant.params, calls, rules
    )


def function_inputs(task: Task, code: Export) -> dict[str, str]:
    downloads = task.cell.case.requires.downloads
    inputs = {"case": task.jobs.copy(code.root, code.files)}
    return inputs | ({"downloads": task.jobs.fetch(downloads)} if downloads else {})
