"""Answer a confined job's system calls that need a look at a path or an address.

TensorFlow takes a folder that it may not list for an empty one, and gRPC retries a connection for
ever. The monitor notes such a refusal, so that it never passes for the model's own behaviour.
"""

from __future__ import annotations

import contextlib
import errno
import fcntl
import os
import select
import socket
import struct
from typing import Iterator, Sequence

from . import kernel, seccomp
from .policy import Policy, is_below

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST, _REPLY = struct.Struct("=QIIiIQ6q"), struct.Struct("=QqiI")
_CONTINUE = 1
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_MOST_PATH_BYTES = 4096


class Monitor:
    """The fork server's end of one job's filter."""

    def __init__(self, fd: int, policy: Policy) -> None:
        self.fd, self._policy = fd, policy
        #: What the job was first refused, and the flag that would allow it.
        self.refusal: str | None = None

    def answer(self) -> bool:
        """Answer one call. Returns False once the job's processes have all ended."""
        waiting = select.poll()
        waiting.register(self.fd, select.POLLIN)
        events = sum(event for _, event in waiting.poll(0))
        if events & select.POLLIN:
            with contextlib.suppress(FileNotFoundError):  # the caller has died or got a signal
                request = bytearray(_REQUEST.size)
                fcntl.ioctl(self.fd, _RECEIVE, request)
                name, thread, _, number, _, _, *arguments = _REQUEST.unpack(request)
                reply = _REPLY.pack(name, 0, *self._verdict(_Caller(thread), number, arguments))
                fcntl.ioctl(self.fd, _SEND, reply)
        return not events & select.POLLHUP

    def _verdict(self, caller: _Caller, number: int, arguments: Sequence[int]) -> tuple[int, int]:
        """The error and the flags of the reply. Only a call that Landlock judges may continue."""
        if number in (seccomp.OPEN, seccomp.OPENAT):
            base, address, *_ = arguments if number == seccomp.OPENAT else [_AT_FDCWD, *arguments]
            with contextlib.suppress(OSError):
                self._note_opening(caller, base, address)
            return 0, _CONTINUE
        try:
            if number == seccomp.CONNECT:
                self._refuse_connection(caller.read(arguments[1], 110)[: arguments[2]])
            else:
                self._change(caller, number, arguments)
        except OSError as error:
            return -(error.errno or errno.EACCES), 0
        return 0, 0

    def _note(self, what: str, flag: str) -> None:
        self.refusal = (
            self.refusal or f"the sandbox did not let it {what}. To allow that, add {flag}"
        )

    def _note_opening(self, caller: _Caller, base: int, address: int) -> None:
        with caller.opened(base, address, 0) as handle:
            path = os.readlink(handle)
        if self._policy.withholds(path):
            self._note(f"open '{path}'", "--allow PATH")

    def _refuse_connection(self, address: bytes) -> None:
        """The C library and CUDA try local daemons in passing, so those are not noted."""
        if int.from_bytes(address[:2], "little") != socket.AF_UNIX:
            self._note("open a connection", "--allow-network")
        elif address[2:3].strip(b"\0"):
            os.stat(address[2:].partition(b"\0")[0])  # a daemon that is absent stays absent
        raise PermissionError

    def _change(self, caller: _Caller, number: int, arguments: Sequence[int]) -> None:
        """Make the change for the job, so that it cannot swap the file once that is checked."""
        if number in (seccomp.CHMOD, seccomp.TRUNCATE):
            arguments = [_AT_FDCWD, *arguments]
        elif number == seccomp.FCHMOD:
            arguments = [arguments[0], 0, arguments[1]]
        base, address, value = arguments[:3]
        on_a_link = number == seccomp.UTIMENSAT and arguments[3] & _AT_SYMLINK_NOFOLLOW
        with caller.opened(base, address, os.O_NOFOLLOW if on_a_link else 0) as handle:
            path = os.readlink(handle)
            if not is_below(path, self._policy.written) or _is_a_device(handle):
                self._note(f"change '{path}'", "--allow PATH")
                raise PermissionError
            if number == seccomp.UTIMENSAT:
                times = caller.read(value, 32).ljust(32, b"\0") if value else None
                kernel.call(number, _AT_FDCWD, handle.encode(), times, 0)
            elif number == seccomp.TRUNCATE:
                os.truncate(handle, value)
            else:
                os.chmod(handle, value & 0o777)


def _is_a_device(path: str) -> bool:
    return bool(os.stat(path).st_rdev)


class _Caller:
    """The thread that waits for an answer."""

    def __init__(self, thread: int) -> None:
        self._own = f"/proc/{thread}"

    def read(self, address: int, most: int) -> bytes:
        with open(f"{self._own}/mem", "rb", 0) as memory:
            return os.pread(memory.fileno(), most, address)

    @contextlib.contextmanager
    def opened(self, base: int, address: int, flags: int) -> Iterator[str]:
        """A path of ours for the file that a descriptor and a name mean to the caller."""
        name = (
            os.fsdecode(self.read(address, _MOST_PATH_BYTES).partition(b"\0")[0]) if address else ""
        )
        base = struct.unpack("ii", struct.pack("q", base))[0]
        path = f"{self._own}/cwd" if base == _AT_FDCWD else f"{self._own}/fd/{base}"
        if name.startswith("/proc/self/"):
            name = name.replace("/proc/self", self._own, 1)
        fd = os.open(os.path.join(path, name) if name else path, os.O_PATH | flags)
        try:
            yield f"/proc/self/fd/{fd}"
        finally:
            os.close(fd)
