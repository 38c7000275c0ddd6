"""One process's worth of work. Everything in it is part of its cache key."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.model.project import Device, Limits
from harness.model.release import EnvSpec

PLAIN_CPU = Device("cpu")


@dataclass(frozen=True)
class Job:
    #: A module of `harness.worker.steps`, and a function in it.
    name: str
    spec: EnvSpec
    args: Mapping[str, Any]
    #: Folders of the store, by role.
    inputs: Mapping[str, str]
    limits: Limits
    #: The parent's hash seed. Jobs with different seeds never share a parent.
    seed: int
    device: Device = PLAIN_CPU
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def worker_device(self) -> dict[str, Any]:
        return {"gpu": self.device.gpu, "replicas": self.device.replicas, "tf32": self.device.tf32}

    @property
    def worker_variables(self) -> dict[str, str]:
        return {**self.variables, **self.device.variables, "PYTHONHASHSEED": str(self.seed)}
