"""How a job is kept from the user's files and network, and what the user has opened to it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from enum import StrEnum


class Isolation(StrEnum):
    """What confined a job."""

    SANDBOX = "sandbox"
    CONTAINER = "container"
    NONE = "none"


@dataclass(frozen=True)
class Access:
    """What a job may reach beyond its inputs and its own folder."""

    #: Absolute paths, which it may read and write.
    paths: tuple[str, ...] = ()
    network: bool = False
    #: False leaves a job on the `venv` back end unconfined.
    sandbox: bool = True

    def __or__(self, other: Access) -> Access:
        paths = tuple(sorted({*self.paths, *other.paths}))
        return Access(paths, self.network or other.network, self.sandbox and other.sandbox)

    @property
    def flags(self) -> tuple[str, ...]:
        """The command line that asks for it, from the current folder."""
        return (
            *(word for path in self.paths for word in ("--allow", os.path.relpath(path))),
            *["--allow-network"] * self.network,
            *["--no-sandbox"] * (not self.sandbox),
        )


NO_ACCESS = Access()
