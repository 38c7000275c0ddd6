"""What is to be measured."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from tfmatrix.model.case import Case, Variant, variant_name
from tfmatrix.model.outcomes import RESAVE, SAVE
from tfmatrix.model.project import Device, Limits
from tfmatrix.model.release import KERAS, WRITER_KERAS, Release, RuntimeRelease, TensorFlowSpec
from tfmatrix.model.variables import Variables
from tfmatrix.model.versions import branch
from tfmatrix.worker.messages import Exploring

#: Stands for any step that the reader runs.
READ = "read"


#: How often a step runs to rule out a flake. One that fails half the time gives one outcome in all
#: of them with a chance of 2 * 0.5**8, under 1%.
REPEATS = 8


class Sharing(Enum):
    """Whether a cell's jobs run in processes that other cells of its case use too."""

    ALONE = auto()
    #: A pass is accepted. Anything else is measured again alone.
    SHARED = auto()
    #: Even a pass is measured again alone.
    AUDITED = auto()
    #: Nothing is measured again. This is for a search, which confirms what it finds by itself.
    UNCONFIRMED = auto()


@dataclass(frozen=True)
class Cell:
    """The unit of measuring: one variant of a case, on a chain of releases and a device."""

    case: Case
    variant: Variant
    writer: Release
    reader: Release
    device: Device
    #: Each step, and the step whose artifact it reads, in the order in which they run.
    steps: Mapping[str, str]
    #: The release of each runtime that has an environment of its own, and any of Keras.
    runtimes: Mapping[str, RuntimeRelease]
    limits: Limits
    #: The release that re-saves, in a chain of three.
    via: Release | None = None
    repeats: int = 1
    sharing: Sharing = Sharing.ALONE
    #: In a check, the baseline's cell, whose calls and right answers this one takes.
    control: "Cell | None" = None
    #: If this is set, the cell only searches for inputs, and its one step has that job's record.
    exploring: Exploring | None = None
    #: It only asks whether a baseline runs the model, for which the reference's own job will do.
    is_trial: bool = False
    #: If the model has no state, a cell for each of its signatures that one load can serve.
    together: tuple["Cell", ...] = ()

    @functools.cached_property
    def id(self) -> str:
        chain = self.releases
        releases = ">".join(map(str, chain if len(set(chain)) > 1 or self.via else chain[:1]))
        return f"{variant_name(self.case.id, self.labels)}@{releases}:{self.device.name}"

    @property
    def asked(self) -> dict[str, str]:
        """The release of each runtime that the user has asked for."""
        return {name: release.name for name, release in self.runtimes.items() if release.asked}

    @property
    def labels(self) -> dict[str, Any]:
        """What tells it from its case's other cells on the same releases and device."""
        return {**self.variant.labels, **self.asked}

    @property
    def existing_model(self) -> bool:
        return isinstance(self.case.model, Path)

    def release_for(self, step: str) -> Release:
        """The release that runs a step."""
        if step == SAVE:
            return self.writer
        return self.via if step == RESAVE and self.via else self.reader

    def spec(self, step: str = READ) -> TensorFlowSpec:
        """The environment that runs a step; by default, the reader's."""
        pinned = self.case.written_by if step == SAVE else None
        extras = pinned.extras if pinned else self.case.requires.extras
        spec = TensorFlowSpec(self.release_for(step), extras, self.device.gpu)
        if keras := self.keras_for(step):
            others = (pin for pin in extras.pins if not pin.startswith("keras=="))
            return spec.with_extras(pins=(*others, *keras.spec.packages))
        return spec

    @property
    def writes_its_own(self) -> bool:
        """Whether the model is saved in the environment that reads it."""
        apart = self.existing_model or self.case.written_by or WRITER_KERAS.name in self.runtimes
        return self.writer == self.reader and not apart

    def keras_for(self, step: str) -> RuntimeRelease | None:
        """The release of Keras that runs a step, unless it is the one in the environment's lock."""
        if step == SAVE and not self.writes_its_own:
            return self.runtimes.get(WRITER_KERAS.name)
        return None if step == RESAVE and self.via else self.runtimes.get(KERAS.name)

    def reads_newer(self, step: str) -> bool:
        """Whether a later branch of TensorFlow, or of Keras, wrote what a step reads."""
        if branch(self.release_for(step).version) < branch(self.producer(step).version):
            return True
        reads, wrote = (k and k.version for k in map(self.keras_for, (step, self.steps[step])))
        return bool(reads and wrote and branch(reads) < branch(wrote))

    def imports(self, step: str) -> tuple[str, ...]:
        """The modules that are imported before a step starts."""
        pinned = self.case.written_by if step == SAVE else None
        own = pinned.imports if pinned else None
        return self.case.requires.imports if own is None else own

    def variables(self, step: str) -> Variables:
        pinned = self.case.written_by if step == SAVE else None
        own = pinned.variables if pinned else None
        return self.case.requires.variables if own is None else own

    @property
    def releases(self) -> list[Release]:
        return [self.writer, *([self.via] if self.via else []), self.reader]

    @property
    def specs(self) -> set[TensorFlowSpec]:
        return {self.spec(step) for step in (SAVE, RESAVE, READ)}

    @property
    def in_stages(self) -> bool:
        """Whether another environment must do its part before the reader's."""
        return self.via is not None or len(self.specs) > 1

    def producer(self, step: str) -> Release:
        """The release that wrote the artifact that a step reads."""
        return self.release_for(self.steps[step])
