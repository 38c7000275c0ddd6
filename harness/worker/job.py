"""What a step is given, and the ways in which it can end early."""

from __future__ import annotations

import os
import sys
from typing import Any, Callable


class Job:
    def __init__(self, message: dict[str, Any], report: Callable[..., None]) -> None:
        self.args: dict[str, Any] = message["args"]
        self.device: dict[str, Any] = message["device"]
        #: Folders to read, by role.
        self.inputs: dict[str, str] = message["inputs"]
        #: What is left in this folder is the job's product, which later jobs can read.
        self.output: str = message["output"]
        self.scratch: str = message["scratch"]
        #: Small findings for the host, sent whatever the outcome.
        self.data: dict[str, Any] = {}
        self._report = report

    @property
    def folders(self) -> dict[str, str]:
        """Where the files of this job and of earlier ones lie, and which of them are the case's."""
        found = {role: os.path.dirname(os.path.dirname(path)) for role, path in self.inputs.items()}
        found["output"] = os.path.dirname(os.path.dirname(self.output))
        if "case" in self.inputs:
            found["case"] = self.inputs["case"]
        return found

    def phase(self, name: str) -> None:
        """Announce a phase before it starts, so that an abort is pinned on it."""
        print(f"== {name}", file=sys.stderr)
        self._report("phase", name=name)


class Stop(Exception):
    """Ends a job with a stated outcome."""

    outcome = "broken"
    signal: int | None = None
    #: What kind of ending it is, for the host to act on without reading the message.
    note: str | None = None


class Broken(Stop):
    """The case's fault, the environment's or ours."""


class UnfitCall(Broken):
    """The user's inputs, outputs or rules contradict the signature."""

    note = "unfit_call"


class Mismatch(Stop):
    outcome = "mismatch"


class Refused(Stop):
    """A tool under test gave a diagnostic instead of raising."""

    outcome = "error"


class ToolCrashed(Stop):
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
    outcome = "unsupported"


class Unavailable(Stop):
    outcome = "unavailable"
