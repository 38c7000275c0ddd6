"""What a job is given, and the ways in which it can end early."""

from __future__ import annotations

import copy
import importlib
import os
import sys
from typing import Any, Callable, Generic, TypeVar

from .messages import Message
from .protocol import Phase, Result, Start

A_co = TypeVar("A_co", covariant=True)


class Job(Generic[A_co]):
    """A running job's arguments and folders. In `Job[Reading]`, `args` is a `Reading`."""

    def __init__(self, start: Start, report: Callable[[Message], None]) -> None:
        args: Any = start.args
        self.args: A_co = args
        self.imports, self.device, self.inputs = start.imports, start.device, dict(start.inputs)
        self.output, self.scratch, self.model = start.output, start.scratch, start.model
        self.subjects, self.result = start.subjects, Result()
        self._phases: list[str] = []
        self._report = report

    @property
    def folders(self) -> dict[str, str]:
        """Where the files of this job and of earlier ones lie, and which of them are the case's."""
        found = {role: os.path.dirname(os.path.dirname(path)) for role, path in self.inputs.items()}
        found["output"] = os.path.dirname(os.path.dirname(self.output))
        if "case" in self.inputs:
            found["case"] = self.inputs["case"]
        return found

    def with_args(self, args: Any) -> Job[Any]:
        """The same job, as a function with other arguments sees it."""
        other = copy.copy(self)
        other.args = args
        return other

    def product(self, role: str) -> str:
        """Make a folder that is kept when the job ends, and that later jobs read by this role."""
        folder = os.path.join(self.output, role)
        os.mkdir(folder)
        return folder

    def aside(self) -> Job[A_co]:
        """A copy for work of our own on the model, which announces no phase and has no result."""
        other = copy.copy(self)
        other.inputs, other.result = dict(self.inputs), Result()
        other.__dict__["phase"] = lambda _: None
        return other

    def phase(self, name: str) -> None:
        """Announce a phase before it starts, so that an abort is pinned on it."""
        if self._phases[-1:] != [name]:
            self._phases.append(name)
            print(f"== {name}", file=sys.stderr)
            self._report(Phase(name))


def module_named(name: str) -> Any:
    """Import a module of the worker, by the name that the host has given."""
    return importlib.import_module(f"{__package__}.{name}")


class Stop(Exception):
    """Ends a job with a stated outcome."""

    outcome = "broken"
    signal: int | None = None
    #: What kind of ending it is, for the host to act on without reading the message.
    note: str | None = None
    #: The name of the exception that a status code stands for.
    raised: str | None = None


class Broken(Stop):
    """The case's fault, the environment's or ours."""


class UnfitCall(Broken):
    """The user's inputs, outputs or rules contradict the signature."""

    note = "unfit_call"


class Mismatch(Stop):
    """An answer or a signature differs from its reference."""

    outcome = "mismatch"


class Refused(Stop):
    """A tool under test gave a diagnostic instead of raising."""

    outcome = "error"

    def __init__(self, message: str, raised: str | None = None) -> None:
        super().__init__(message)
        self.raised = raised


class ToolCrashed(Stop):
    """A tool under test was ended by a signal."""

    outcome = "crash"

    def __init__(self, signal: int) -> None:
        super().__init__("")
        self.signal = signal


class NothingCompared(Stop):
    """The step ran, but nothing shows its answers to be right."""

    outcome = "blocked"
    note = "nothing_compared"

    def __init__(self, why: str) -> None:
        super().__init__(f"nothing was compared: {why}")


class Unsupported(Stop):
    """The release lacks what the step needs."""

    outcome = "unsupported"


class Unavailable(Stop):
    """This machine, or tfmatrix, lacks what the step needs."""

    outcome = "unavailable"
