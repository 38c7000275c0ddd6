"""Run a function on a real release, as a case's export function is run."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from tfmatrix.errors import Fault
from tfmatrix.jobs.job import Job
from tfmatrix.model.isolation import NO_ACCESS, Access
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.project import Limits
from tfmatrix.model.release import TensorFlowSpec, ToolSpec
from tfmatrix.model.variables import Variables
from tfmatrix.model.versions import parse_terms
from tfmatrix.run.runner import Runner
from tfmatrix.runtimes.registry import RUNTIMES
from tfmatrix.steps.saving import EXPORT
from tfmatrix.worker.messages import CaseFunction


def ask(
    runner: Runner,
    spec: TensorFlowSpec,
    files: Sequence[Path],
    function: str,
    tool: ToolSpec | None = None,
    variables: Variables | None = None,
    /,
    **params: str,
) -> bytes:
    """The function is in the first of `files`. It leaves its answer in place of a model.

    With `tool`, it is given the folder of those packages as `packages`.
    """
    root = min((file.parent for file in files), key=lambda folder: len(folder.parts))
    inputs = {"case": runner.jobs.copy(root, tuple(files))}
    access = NO_ACCESS
    if tool:
        params["packages"] = str(runner.environments.overlay(tool)[0])
        access = Access((params["packages"],))
    args = CaseFunction(None, "", files[0].relative_to(root).as_posix(), ".", function, params)
    record = runner.jobs.run(
        Job(
            EXPORT,
            spec,
            args,
            inputs,
            Limits(600, 16 << 30),
            variables=variables or {},
            access=access,
        )
    )
    runner.pool.retire(spec)
    if record.outcome is not Outcome.OK:
        raise Fault(f"{spec}: {record.message}")
    return (runner.jobs.folder(record.products["model"]) / "saved_model.pb").read_bytes()


def with_runtime(
    runner: Runner, release: str, runtime: str = ""
) -> tuple[TensorFlowSpec, ToolSpec | None]:
    """A release of TensorFlow, with the converter and the packages of any NAME=RELEASE."""
    (resolved,) = runner.environments.resolve(parse_terms([release]))
    spec = TensorFlowSpec(resolved)
    for name, (found,) in runner.runtimes.named(filter(None, [runtime])).items():
        if packages := RUNTIMES[name].converter_packages:
            spec = spec.with_extras(packages=packages, allow_later=True)
        return spec, found.spec
    return spec, None
