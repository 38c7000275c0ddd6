"""Write the bytecode that a confined job could not, or each later job would compile it again."""

from __future__ import annotations

import contextlib
import os
import py_compile
import sys
import time
from importlib.machinery import SourceFileLoader
from typing import Any, Callable

from ..protocol import Uncompiled
from ..sandbox.policy import is_below

#: The host waits only so long for the end of a job. Later jobs report whatever is left.
_MOST_SECONDS = 3


def report_uncompiled(report: Callable[[Uncompiled], None]) -> None:
    """In a job: name each module whose bytecode Python would now write."""

    def set_data(loader: SourceFileLoader, *_: Any, **__: Any) -> None:
        with contextlib.suppress(OSError):
            report(Uncompiled(loader.path))

    SourceFileLoader.set_data = set_data  # type: ignore[method-assign,assignment]


def compile_sources(files: list[str]) -> None:
    """In the server. It compiles from the environment's own source, so a job can plant nothing."""
    deadline = time.monotonic() + _MOST_SECONDS
    roots = [os.path.realpath(os.path.join(p, "lib")) for p in (sys.prefix, sys.base_prefix)]
    for file in files:
        ours = file.endswith(".py") and is_below(os.path.realpath(os.path.dirname(file)), roots)
        if ours and time.monotonic() < deadline:
            with contextlib.suppress(OSError, py_compile.PyCompileError):
                py_compile.compile(file, doraise=True)
