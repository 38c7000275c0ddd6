"""Choose how jobs are confined on this machine."""

import functools
from collections.abc import Callable

from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.model.backends import BACKENDS
from tfmatrix.model.isolation import Access, Isolation
from tfmatrix.worker import sandbox

obstacle = functools.cache(sandbox.obstacle)


def isolation_of(backend: str, access: Access) -> Isolation:
    if BACKENDS[backend].contains:
        return Isolation.CONTAINER
    return Isolation.SANDBOX if access.sandbox and obstacle() is None else Isolation.NONE


def is_unconfined_unasked(backend: str, access: Access) -> bool:
    return access.sandbox and isolation_of(backend, access) is Isolation.NONE


def confining_backend(may_change: bool, reach: Callable[[str], object]) -> str:
    """The back end for someone's model file, where the sandbox cannot confine it."""
    for name in (name for name, kind in BACKENDS.items() if kind.contains and may_change):
        try:
            reach(name)
        except Fault:
            continue
        return name
    raise cannot_confine()


def cannot_confine() -> BadInput:
    cause = f"a model is a program, and this machine cannot confine it: {obstacle()}"
    hint = "Start Docker and use --backend docker, or add --no-sandbox if you trust the model."
    return BadInput(Problem(cause, hint))
