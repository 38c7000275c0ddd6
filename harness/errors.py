"""Exit codes, and the errors that end a command. A failing cell is data, never one of these."""

from __future__ import annotations

import difflib
import errno
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    SURPRISE = 1
    BAD_INPUT = 2
    FAULT = 3


@dataclass(frozen=True)
class Problem:
    cause: str
    hint: str = ""
    where: str = ""

    def __str__(self) -> str:
        text = f"{self.where}: {self.cause}" if self.where else self.cause
        return f"{text}\n  {self.hint}" if self.hint else text


class TfmatrixError(Exception):
    exit: Exit


class BadInput(TfmatrixError):
    """Something that the user wrote is wrong. Carries all that was found at once."""

    exit = Exit.BAD_INPUT

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__("\n".join(map(str, self.problems)))


class Fault(TfmatrixError):
    """The machine, the index or an environment let us down: says nothing about TensorFlow."""

    exit = Exit.FAULT

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(str(Problem(cause, hint)))


class Cancelled(Exception):
    """The run is stopping, so this work was dropped."""


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def suggest(word: str, choices: Iterable[str]) -> str:
    known = sorted(choices)
    close = difflib.get_close_matches(word.lower(), known, n=1)
    if close:
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(known)}." if known else ""
