"""Write `repro.py`, which replays the jobs that led to a failure with the worker's own code."""

from __future__ import annotations

import ast
import json
import pprint
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.envs.backend import WORKER_FILES, WORKER_PACKAGE
from harness.model.records import StepRecord
from harness.model.release import EnvSpec
from harness.run.attempt import Attempt
from harness.run.job import Job
from harness.run.runner import Jobs

_SCRIPT = """\
# {title}
from {package} import replay

VARIABLES = {variables}

# Each stage is a function in {package}/steps, with its arguments and its folders.
STAGES = {stages}

if __name__ == "__main__":
    replay.main(__file__, VARIABLES, STAGES, {order!r})
"""
#: The folder of the reproducer that holds each kind of input. Others have their role's name.
_FOLDERS = {"model": "saved_model", "calls": "."}
_STAGE_NAMES = {"resave.save": "resave"}


class Recorder:
    """A runner that remembers each job and its record."""

    def __init__(self, runner: Jobs) -> None:
        self.environments, self.store, self._runner = runner.environments, runner.store, runner
        self.seen: list[tuple[Job, StepRecord]] = []

    def run(self, job: Job) -> StepRecord:
        record = self._runner.run(job)
        self.seen.append((job, record))
        return record

    def failing(self, record: StepRecord) -> Job:
        ending = record.phase, record.message
        return [job for job, seen in self.seen if (seen.phase, seen.message) == ending][-1]

    def maker(self, name: str) -> Job | None:
        """The job that left a folder."""
        return next((job for job, seen in self.seen if name in seen.products.values()), None)


@dataclass(frozen=True)
class Script:
    #: The environment in which it runs.
    spec: EnvSpec
    #: The stages that it runs when it is given none.
    order: list[str]
    #: It ships a model, and can write that again as its stage `save`.
    can_save_again: bool


def write(folder: Path, attempt: Attempt, step: str, record: StepRecord, jobs: Recorder) -> Script:
    cell = attempt.cell
    failing = None if step == "iree" else jobs.failing(record)
    # Unless the case states the answers, they hold only for the very model that was measured.
    remake = record.phase != "compare" or attempt.reference in (None, "literal")
    stages = _Stages(folder, jobs, failing.spec if failing else cell.spec(step), remake)
    if failing:
        stages.add(failing, {})
    else:
        stages.provide("model", attempt.artifact(cell.steps[step]))
        stages.provide("calls", attempt.calls().folder)
    order = list(stages.stages)
    can_save_again = stages.offer_save()
    title = f"{cell.case.title}: {step} on TensorFlow {cell.runner(step)}."
    variables = {**cell.case.requires.variables, **cell.device.variables}
    text = _SCRIPT.format(
        title=" ".join(title.split()),
        package=WORKER_PACKAGE,
        variables=_literal(failing.worker_variables if failing else variables),
        stages=_literal(stages.stages),
        order=order,
    )
    (folder / "repro.py").write_text(text)
    used = (f"steps.{stage['name'].partition('.')[0]}" for stage in stages.stages.values())
    _copy_modules(folder, ["replay", *used])
    return Script(stages.spec, order, can_save_again)


class _Stages:
    """Gathers the jobs to replay. What another environment made is copied in instead."""

    def __init__(self, folder: Path, jobs: Recorder, spec: EnvSpec, remake: bool) -> None:
        self._folder, self._jobs, self.spec, self._remake = folder, jobs, spec, remake
        self._places: dict[str, str] = {}
        self.stages: dict[str, dict[str, Any]] = {}

    def add(self, job: Job, writes: dict[str, str]) -> None:
        reads = {role: self.provide(role, name) for role, name in job.inputs.items()}
        module, _, function = job.name.partition(".")
        name = _STAGE_NAMES.get(job.name, module if function == "run" else function)
        self.stages[name] = {
            "name": job.name,
            "args": json.loads(json.dumps(job.args)),
            "device": job.worker_device,
            "reads": reads,
            "writes": writes,
        }

    def provide(self, role: str, name: str) -> str:
        """See to it that a job's input will be there, and return its folder."""
        if name not in self._places:
            maker = self._jobs.maker(name) if role != "calls" else None
            place = _FOLDERS.get(role, role)
            if maker and maker.spec == self.spec and (self._remake or maker.name != "save.run"):
                place = "resaved" if maker.name == "resave.save" else place
                self.add(maker, {role: place})
            else:
                source = self._jobs.store.folder(name)
                place += "-2" if place in self._places.values() else ""
                shutil.copytree(source, self._folder / place, dirs_exist_ok=True)
            self._places[name] = place
        return self._places[name]

    def offer_save(self) -> bool:
        shipped = [name for name, place in self._places.items() if place == _FOLDERS["model"]]
        maker = self._jobs.maker(shipped[0]) if shipped else None
        if "save" in self.stages or maker is None or maker.name != "save.run":
            return False
        self.add(maker, {"model": _FOLDERS["model"]})
        return True


def _copy_modules(folder: Path, names: Iterable[str]) -> None:
    """Copy these modules of the worker, and all that they import from it."""
    queue, copied = ["__init__", "steps.__init__", *names], set()
    while queue:
        path = queue.pop().replace(".", "/") + ".py"
        if path in copied or path not in WORKER_FILES:
            continue
        copied.add(path)
        target = folder / WORKER_PACKAGE / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(WORKER_FILES[path])
        for node in ast.walk(ast.parse(WORKER_FILES[path])):
            if isinstance(node, ast.ImportFrom) and node.level:
                package = path.split("/")[: -node.level]
                modules = [node.module] if node.module else [alias.name for alias in node.names]
                queue += [".".join([*package, module]) for module in modules]


def _literal(value: Any) -> str:
    text = pprint.pformat(value, sort_dicts=False, width=100, compact=True)
    try:
        ast.literal_eval(text)
    except ValueError:  # NaN and infinity have no literal
        return f'__import__("json").loads({json.dumps(value)!r})'
    return text
