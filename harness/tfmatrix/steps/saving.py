"""`save`: run the case's export function."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tfmatrix.jobs.case_code import function_args, function_inputs
from tfmatrix.jobs.job import JobKind
from tfmatrix.jobs.step import InCheck, Step, Task
from tfmatrix.model.case import Export
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.worker.formats import WHOLE
from tfmatrix.worker.messages import Message, WrittenCall

EXPORT = JobKind(SAVE, 2, "jobs.save.run", reads=())


@dataclass(frozen=True)
class NoReference(Message):
    """The model was saved, but the callable that should give the right answers failed."""

    message: str


class _Saving(Step):
    @property
    def jobs(self) -> tuple[JobKind, ...]:
        return (EXPORT,)

    def run(self, task: Task) -> StepRecord:
        export, calls = task.cell.case.model, task.cell.variant.calls
        assert isinstance(export, Export)
        if all(call.outputs for call in calls):
            return _export(task, export)
        # A live callable can be asked only in the process that made it.
        asked = [WrittenCall(call.inputs, returned=call.returned) for call in calls]
        record = _export(task, export, asked)
        # A kernel that crashes there is TensorFlow's failure, as it is before the save.
        if record.outcome in (Outcome.OK, Outcome.CRASH) or record.phase != "reference":
            return record
        what = "calls" if asked[0].returned else "callable"
        fault = f"the {what} that {export.function}() returned failed: {record.message}"
        return replace(_export(task, export), log=record.log, found=NoReference(fault))


def _export(task: Task, export: Export, calls: Sequence[WrittenCall] = ()) -> StepRecord:
    # Variants that differ only in their signature share one export, unless it makes calls.
    args = function_args(task, export, task.reading.signature if calls else "", calls)
    return task.run(EXPORT, args, **function_inputs(task, export))


SAVING = _Saving(
    SAVE,
    ("export", "reference"),
    default=True,
    check=InCheck.IGNORED,
    formats=tuple(WHOLE.values()),
    runs_own_code=True,
)
