"""Import an environment's subject, and say what the environment is.

A subject is named by its module in the worker. That may have a function `start`, which imports what
its jobs need, and a function `smoke`, which tries it. Either may return facts about it.
"""

from __future__ import annotations

import platform

from .. import protocol
from ..job import module_named
from . import child


def import_subject(subject: str) -> dict[str, str]:
    """Importing the jobs now spares each child the time, and writes their bytecode."""
    facts = _run(subject, "start")
    module_named("jobs.call")
    return {"python": platform.python_version(), **facts}


def main(subject: str) -> None:
    """Prove that an environment works before any cell depends on it."""
    facts = {**import_subject(subject), **_run(subject, "smoke")}
    child.write_all(1, protocol.encode(protocol.Ready(facts)))


def _run(subject: str, function: str) -> dict[str, str]:
    return getattr(module_named(subject), function, dict)() or {}
