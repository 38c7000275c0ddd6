"""Confine a job on the `venv` back end. docs/isolation.md says what that covers.

Landlock limits the files that a job can open, and seccomp closes what Landlock leaves open. The
fork server stays outside, and its `Monitor` answers the system calls that a filter cannot judge.
The usual bindings need Python 3.9, and our oldest workers have 3.7, so this uses ctypes.
"""

from __future__ import annotations

import array
import contextlib
import os
import platform
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

from . import kernel, landlock, seccomp
from .policy import Policy

_YAMA = "/proc/sys/kernel/yama/ptrace_scope"


def obstacle() -> str | None:
    """Why this machine cannot confine a job, or None if it can."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return "the sandbox needs Linux on x86-64"
    if landlock.version() < landlock.OLDEST_VERSION:
        return "the sandbox needs Linux 5.19 or later, with Landlock turned on"
    with contextlib.suppress(OSError), open(_YAMA) as setting:
        if int(setting.read()) > 1:
            return "the sandbox needs a kernel.yama.ptrace_scope of 0 or 1"
    try:
        with ThreadPoolExecutor(1) as thread:  # a filter ends with the thread that has it
            thread.submit(seccomp.try_listener).result()
    except OSError as error:
        return f"the sandbox needs a seccomp listener of its own ({error.strerror})"
    return None


def enter(policy: Policy, server: socket.socket) -> None:
    """Confine this process, which must have one thread, and hand its listener to the server."""
    kernel.drop_privileges()
    landlock.restrict(policy)
    listener = seccomp.restrict(policy)
    rights = socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [listener])
    server.sendmsg([b"."], [rights])
    os.close(listener)


def receive_listener(job: socket.socket) -> int | None:
    """The listener that `enter` sent, or None if the job died first."""
    for _, _, data in job.recvmsg(1, socket.CMSG_SPACE(4))[1]:
        return array.array("i", data)[0]
    return None
