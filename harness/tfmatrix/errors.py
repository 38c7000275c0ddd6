"""Exit codes, and the errors that end a command. A failing cell is data, never one of these."""

from __future__ import annotations

import difflib
import errno
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum


class Exit(IntEnum):
    """The exit codes of every command."""

    OK = 0
    SURPRISE = 1
    BAD_INPUT = 2
    FAULT = 3


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong: its cause, what to do about it, and where it is."""

    cause: str
    hint: str = ""
    where: str = ""

    def __str__(self) -> str:
        text = f"{self.where}: {self.cause}" if self.where else self.cause
        return f"{text}\n  {self.hint}" if self.hint else text


class TfmatrixError(Exception):
    """An error that ends a command with a message and an exit code."""

    exit: Exit


class BadInput(TfmatrixError):
    """Something that the user wrote is wrong. Carries all that was found at once."""

    exit = Exit.BAD_INPUT

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__("\n".join(map(str, self.problems)))


class Fault(TfmatrixError):
    """The machine, the index or an environment let us down. It says nothing about TensorFlow."""

    exit = Exit.FAULT

    def __init__(self, cause: str, hint: str = "") -> None:
        self.cause, self.hint = cause, hint
        super().__init__(str(Problem(cause, hint)))

    @staticmethod
    def around(context: str, error: Fault | OSError) -> Fault:
        """The same fault, with what was being done in front of its cause."""
        cause, hint = (error.cause, error.hint) if isinstance(error, Fault) else (error, "")
        return (type(error) if isinstance(error, Fault) else Fault)(f"{context}: {cause}", hint)


class Invalid(ValueError):
    """A value is wrong. Whoever catches this adds the file and the line, or the flag."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause)
        self.hint = hint


class Cancelled(Exception):
    """The run is stopping, so this work was dropped."""


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def closest(word: str, choices: Iterable[str]) -> str:
    """A hint that names the choice which is most like a mistyped word, or "" if none is."""
    close = difflib.get_close_matches(word.lower(), sorted(choices), n=1)
    return f"Did you mean '{close[0]}'?" if close else ""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint that names the closest choice, or else lists them all."""
    known = sorted(choices)
    return closest(word, known) or (f"Choose from: {', '.join(known)}." if known else "")
