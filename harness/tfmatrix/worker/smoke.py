"""Import a subject with all its jobs, and say what the environment is."""

from __future__ import annotations

import importlib
import pkgutil
import platform

from . import child, protocol


def import_subject(subject: str) -> dict[str, str]:
    """Importing the jobs now spares each child the time, and writes their bytecode."""
    package = importlib.import_module(f"{__package__}.steps.{subject}")
    facts = importlib.import_module(f"{package.__name__}.subject").start()
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    return {"python": platform.python_version(), **facts}


def main(subject: str) -> None:
    """Prove that an environment works before any cell depends on it."""
    facts = import_subject(subject)
    facts.update(importlib.import_module(f"{__package__}.steps.{subject}.subject").smoke())
    child.write_all(1, protocol.encode(protocol.Ready(facts)))
