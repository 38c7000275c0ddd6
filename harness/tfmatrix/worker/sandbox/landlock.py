"""Limit the files that this process can open, and the processes that it can reach."""

from __future__ import annotations

import fcntl
import os
import stat
import struct

from . import kernel
from .policy import Policy

#: Version 1 forbids moving a file to another folder, which saving a checkpoint does.
OLDEST_VERSION = 2
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICES = 1 << 6 | 1 << 11
_TRUNCATE = 1 << 14
#: A rule for a single file may have only these rights.
_OF_A_FILE = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_SCOPE_SIGNALS, _SCOPES_SINCE = 2, 6


def version() -> int:
    try:
        return kernel.call(_CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def restrict(policy: Policy) -> None:
    abi = version()
    everything = _TRUNCATE - 1 | (_TRUNCATE if abi >= 3 else 0)
    settings = struct.pack("3Q", everything, 0, _SCOPE_SIGNALS if abi >= _SCOPES_SINCE else 0)
    ruleset = kernel.call(_CREATE_RULESET, settings, len(settings), 0)
    writing = everything & ~_MAKE_DEVICES
    for paths, rights in (
        (policy.listed, _READ_DIR),
        (policy.read, _EXECUTE | _READ_FILE | _READ_DIR),
        (policy.written, writing),
        (policy.unlisted, writing & ~_READ_DIR),
    ):
        for path in paths:
            try:
                os.close(_allow(ruleset, path, rights))
            except (FileNotFoundError, PermissionError):  # the job could not open it either
                continue
    # A rule in /proc lasts only while its folder is open. CUDA writes its threads' names there.
    own = _allow(ruleset, "/proc/self", everything & _OF_A_FILE)
    fcntl.fcntl(own, fcntl.F_SETFD, 0)  # `os.set_inheritable` fails on O_PATH in Python 3.7
    kernel.call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> int:
    fd = os.open(path, os.O_PATH)
    if not stat.S_ISDIR(os.fstat(fd).st_mode):
        rights &= _OF_A_FILE
    kernel.call(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, fd), 0)
    return fd
