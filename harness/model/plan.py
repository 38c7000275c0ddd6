"""What is to be measured."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.model.case import Case, Variant, variant_name
from harness.model.project import Device, Limits, Toolchain
from harness.model.release import Release, TensorFlowSpec


@dataclass(frozen=True)
class Cell:
    case: Case
    variant: Variant
    writer: Release
    reader: Release
    device: Device
    #: Each step, and the step whose artifact it reads, in the order in which they run.
    steps: Mapping[str, str]
    toolchain: Toolchain | None
    limits: Limits
    #: The release that re-saves, in a chain of three.
    via: Release | None = None
    repeats: int = 1

    @functools.cached_property
    def id(self) -> str:
        chain = [self.writer, self.via, self.reader] if self.via else [self.writer, self.reader]
        releases = ">".join(map(str, chain if len(set(chain)) > 1 or self.via else chain[:1]))
        return f"{variant_name(self.case.id, self.variant.labels)}@{releases}:{self.device.name}"

    @property
    def existing_model(self) -> bool:
        return isinstance(self.case.model, Path)

    def runner(self, step: str) -> Release:
        """The release that runs a step."""
        if step == "save":
            return self.writer
        return self.via if step == "resave" and self.via else self.reader

    def spec(self, step: str = "load") -> TensorFlowSpec:
        """The environment that runs a step; by default, the reader's."""
        pinned = self.case.written_by if step == "save" else None
        extras = pinned.extras if pinned else self.case.requires.extras
        return TensorFlowSpec(self.runner(step), extras, self.device.gpu)

    def imports(self, step: str) -> tuple[str, ...]:
        """The modules that are imported before a step starts."""
        pinned = self.case.written_by if step == "save" else None
        own = pinned.imports if pinned else None
        return self.case.requires.imports if own is None else own

    @property
    def specs(self) -> set[TensorFlowSpec]:
        return {self.spec(step) for step in ("save", "resave", "load")}

    @property
    def in_stages(self) -> bool:
        """Whether another environment must do its part before the reader's."""
        return self.via is not None or len(self.specs) > 1

    def producer(self, step: str) -> Release:
        """The release that wrote the artifact that a step reads."""
        return self.runner(self.steps[step])
