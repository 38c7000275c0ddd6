"""What a step is given, and the ways in which it can end early."""

from __future__ import annotations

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

    def phase(self, name: str) -> None:
        """Announce a phase before it starts, so that an abort is pinned on it."""
        print(f"== {name}", file=sys.stderr)
        self._report("phase", name=name)


class Stop(Exception):
    """Ends a job with a stated outcome."""

    outcome = "broken"
    signal: int | None = None


class Broken(Stop):
    """The case's fault, the environment's or ours."""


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


class Blocked(Stop):
    outcome = "blocked"


class Unsupported(Stop):
    outcome = "unsupported"


class Unavailable(Stop):
    outcome = "unavailable"
