"""`train`: load a Keras model with its optimizer, and compare three steps with the writer's."""

from dataclasses import dataclass, replace

from tfmatrix.jobs.combine import in_sequence
from tfmatrix.jobs.job import Job, JobKind, Where
from tfmatrix.jobs.step import TRAIN, Task
from tfmatrix.model.case import StepOptions
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.runtimes.runtime import Runtime
from tfmatrix.runtimes.tensorflow import KERAS_LOAD
from tfmatrix.worker.messages import Training

_VERSION = 3
_REFERENCE = JobKind("train.reference", _VERSION, "training.fitting.reference", on=Where.SOURCE)
_TRAIN = JobKind(TRAIN, _VERSION, "training.fitting.run", ("model",))
_NOISE = JobKind("train.noise", _VERSION, "training.fitting.shaken", on=Where.SOURCE)
_COMPARE = JobKind("train.compare", _VERSION, "training.comparing.run", (), needs_subject=False)
#: Each of these jobs traces the model's gradients several times, and the noise loads it twice.
_TIME = 3


@dataclass(frozen=True)
class TrainOptions(StepOptions):
    """How the model is trained."""

    #: Give a model that has no optimizer plain SGD and a squared error.
    compile: bool = False


class _Training(Runtime):
    @property
    def jobs(self) -> tuple[JobKind, ...]:
        return _REFERENCE, _TRAIN, _NOISE, _COMPARE

    def run(self, task: Task) -> StepRecord:
        original = task.shared.original(self.name)
        first = self._job(original, _REFERENCE)
        reference = task.jobs.run(replace(first, seed=0))
        batches = {"batches": reference.products["batches"]} if reference.products else {}
        own = self._job(task, _TRAIN, **batches)
        sides = [
            (job.spec, job.imports, job.variables, job.inputs["model"]) for job in (own, first)
        ]
        if sides[0] == sides[1]:
            trained = task.jobs.run(first)
        elif reference.outcome.failed:
            message = f"the writer cannot train it: {reference.message}"
            return StepRecord(Outcome.BLOCKED, message=message)
        else:
            trained = task.jobs.run(own) if batches else reference
        if not (batches and trained.products):
            return trained
        inputs = {
            "reference": reference.products["trained"],
            "trained": trained.products["trained"],
        }
        compared = self._compare(task, own, inputs)
        if compared.outcome is Outcome.MISMATCH:
            noise = task.jobs.run(replace(self._job(original, _NOISE, **batches), seed=0))
            if noise.outcome is not Outcome.OK:
                message = f"training differs, and its noise was not measured: {noise.message}"
                return replace(noise, outcome=Outcome.BROKEN, phase=None, message=message)
            compared = self._compare(task, own, {**inputs, **noise.products})
        cached = trained.cached and compared.cached
        return replace(
            in_sequence(trained, compared), environments=trained.environments, cached=cached
        )

    def _job(self, task: Task, kind: JobKind, **inputs: str) -> Job:
        other = (task.cell.variant.counterparts or {}).get("")
        args = Training(
            task.reading.tags,
            task.reading.signature,
            insists=task.options(TrainOptions).compile,
            inputs=other.inputs if other else None,
        )
        job = task.job(kind, args, **inputs)
        return replace(job, limits=replace(job.limits, timeout=job.limits.timeout * _TIME))

    def _compare(self, task: Task, beside: Job, inputs: dict[str, str]) -> StepRecord:
        args = Training(None, "", task.cell.variant.tolerance)
        job = Job(_COMPARE, beside.spec, args, inputs, beside.limits, access=beside.access)
        return task.jobs.run(replace(job, variables=beside.variables))


TRAINING = _Training(
    TRAIN, ("load", "train", "compare"), options=TrainOptions, use=TRAIN, formats=KERAS_LOAD.formats
)
