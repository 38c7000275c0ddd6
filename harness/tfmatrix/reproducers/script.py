"""Write `repro.py`, which replays the jobs that led to a failure with the worker's own code."""

import json
import pprint
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from tfmatrix.envs.backend import WORKER_FILES, WORKER_PACKAGE
from tfmatrix.envs.modules import imported_by
from tfmatrix.jobs.job import Job, JobKind, Jobs
from tfmatrix.jobs.step import Task
from tfmatrix.model.records import StepRecord
from tfmatrix.model.release import EnvSpec
from tfmatrix.model.variables import public
from tfmatrix.runtimes.tensorflow import RESAVING
from tfmatrix.steps.saving import EXPORT
from tfmatrix.worker.messages import dumps
from tfmatrix.worker.process.replay import Stage

_SCRIPT = """\
# {title}
from {package}.process import replay
nan, inf = float("nan"), float("inf")
VARIABLES = {variables}

# Each stage is a function of {package}, with its arguments and its folders.
STAGES = {stages}

if __name__ == "__main__":
    replay.main(__file__, VARIABLES, STAGES, {order!r})
"""
#: The folder of the reproducer that holds each kind of input. Others have their role's name.
_FOLDERS = {"model": "saved_model", "calls": "."}


#: These hold the right answers, which must stay as they were measured.
_NEVER_MADE_AGAIN = ("calls", "reference", "runners_up", "noise0", "noise1")


class Recorder:
    """Runs jobs, and remembers each with its record."""

    def __init__(self, jobs: Jobs) -> None:
        self._inner, self.jobs = jobs, replace(jobs, run=self._run)
        self.seen: list[tuple[Job, StepRecord]] = []

    def _run(self, job: Job) -> StepRecord:
        record = self._inner.run(job)
        self.seen.append((job, record))
        return record

    def failing(self, record: StepRecord) -> Job:
        ending = record.phase, record.message
        return [job for job, seen in self.seen if (seen.phase, seen.message) == ending][-1]

    def maker(self, name: str) -> Job | None:
        """The job that left a folder last."""
        return next((job for job, one in self.seen[::-1] if name in one.products.values()), None)


@dataclass(frozen=True)
class Script:
    """What the summary needs to know of a `repro.py` that has been written."""

    #: The environment in which it runs.
    spec: EnvSpec
    #: The stages that it runs when it is given none.
    order: list[str]
    #: It ships a model, and can write that again as its stage `save`.
    can_save_again: bool


def write(
    folder: Path, task: Task, record: StepRecord, jobs: Recorder, reference: str | None
) -> Script:
    cell, step = task.cell, task.step.name
    failing = None if task.step.bug_report else jobs.failing(record)
    # Unless the case states the answers, they hold only for the very model that was measured.
    remake = record.phase != "compare" or reference in (None, "literal")
    stages = _Stages(folder, jobs, failing.spec if failing else cell.spec(step), remake)
    if failing:
        stages.add(failing, {})
    else:
        stages.provide("model", task.shared.model(task.source))
        calls = task.shared.calls()
        for role, name in {"calls": calls.folder, **calls.references}.items():
            stages.provide(role, name)
    order = list(stages.stages)
    can_save_again = stages.offer_save()
    title = f"{cell.case.title}: {step} on TensorFlow {cell.release_for(step)}."
    variables = {**cell.case.requires.variables, **cell.device.variables}
    if failing:  # a comparison has no device and no hash seed, but the job before it has
        variables = dict((jobs.maker(failing.inputs.get("answers", "")) or failing).all_variables)
    plain = json.loads(dumps(stages.stages))
    text = _SCRIPT.format(
        title=" ".join(title.split()),
        package=WORKER_PACKAGE,
        variables=json.dumps(public(variables)),
        stages=pprint.pformat(plain, sort_dicts=False, width=100, compact=True),
        order=order,
    )
    (folder / "repro.py").write_text(text)
    for path in imported_by(
        ["process.replay", *(m for kind in stages.kinds for m in kind.modules)]
    ):
        target = folder / WORKER_PACKAGE / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(WORKER_FILES[path])
    return Script(stages.spec, order, can_save_again)


class _Stages:
    """Gathers the jobs to replay. What another environment made is copied in instead."""

    def __init__(self, folder: Path, jobs: Recorder, spec: EnvSpec, remake: bool) -> None:
        self._folder, self._jobs, self.spec, self._remake = folder, jobs, spec, remake
        self._places: dict[str, str] = {}
        self.stages: dict[str, Stage] = {}
        self.kinds: list[JobKind] = []

    def add(self, job: Job, writes: dict[str, str]) -> None:
        reads = {role: self.provide(role, name) for role, name in job.inputs.items()}
        self.stages[job.kind.name], self.kinds = (
            Stage(job.start(reads), writes),
            [*self.kinds, job.kind],
        )

    def provide(self, role: str, name: str) -> str:
        """See to it that a job's input will be there, and return its folder."""
        if name not in self._places:
            maker = self._jobs.maker(name) if role not in _NEVER_MADE_AGAIN else None
            place = _FOLDERS.get(role, role)
            if maker and maker.spec == self.spec and (self._remake or maker.kind != EXPORT):
                place = "resaved" if maker.kind == RESAVING.converting else place
                self.add(maker, {role: place})
            else:
                source = self._jobs.jobs.folder(name)
                place += "-2" if place in self._places.values() else ""
                shutil.copytree(source, self._folder / place, dirs_exist_ok=True)
            self._places[name] = place
        return self._places[name]

    def offer_save(self) -> bool:
        shipped = [name for name, place in self._places.items() if place == _FOLDERS["model"]]
        maker = self._jobs.maker(shipped[0]) if shipped else None
        if "save" in self.stages or maker is None or maker.kind != EXPORT:
            return False
        self.add(maker, {"model": _FOLDERS["model"]})
        return True
