"""Run a function on a real release, as a case's export function is run."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from tfmatrix.errors import Fault
from tfmatrix.jobs.job import Job
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.project import Limits
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.run.runner import Runner
from tfmatrix.steps.saving import EXPORT
from tfmatrix.worker.messages import CaseFunction


def ask(
    runner: Runner, spec: TensorFlowSpec, files: Sequence[Path], function: str, **params: str
) -> bytes:
    """The function is in the first of `files`. It leaves its answer in place of a model."""
    root = min((file.parent for file in files), key=lambda folder: len(folder.parts))
    args = CaseFunction(None, "", files[0].relative_to(root).as_posix(), ".", function, params)
    inputs = {"case": runner.jobs.copy(root, tuple(files))}
    record = runner.jobs.run(Job(EXPORT, spec, args, inputs, Limits(600, 8 << 30)))
    runner.pool.retire(spec)
    if record.outcome is not Outcome.OK:
        raise Fault(f"{spec}: {record.message}")
    return (runner.jobs.folder(record.products["model"]) / "saved_model.pb").read_bytes()
