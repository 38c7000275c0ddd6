"""Filter the system calls that Landlock does not cover: sockets, and files' metadata."""

from __future__ import annotations

import ctypes
import errno
import os
import socket
import struct
from typing import List, Tuple

from . import kernel
from .policy import Policy

#: The calls that go to the `Monitor`, by their numbers on x86-64.
OPEN, CONNECT, TRUNCATE, CHMOD, FCHMOD, OPENAT, FCHMODAT, UTIMENSAT = (
    2, 42, 76, 90, 91, 257, 268, 280,
)  # fmt: skip
_SOCKET, _ACCEPT, _SENDTO, _SENDMSG, _SOCKETPAIR, _ACCEPT4, _SENDMMSG = 41, 43, 44, 46, 53, 288, 307
_FORBIDDEN = (
    *(92, 93, 94, 260),  # chown and its kin
    *(132, 235, 261),  # the forerunners of utimensat
    *(188, 189, 190, 197, 198, 199),  # changes to extended attributes
    *(29, 30, 31, 64, 65, 66, 220, 68, 69, 70, 71, 240, 241),  # other processes' queues and memory
    *(248, 249, 250),  # the user's keyrings
    254,  # inotify_add_watch, which shows the names in any folder
)
#: A filter cannot see what io_uring and openat2 do. Programs do without them on older kernels.
_ABSENT = (425, 437)
#: Calls from this number on are absent too, since some of them change metadata in new ways.
_FIRST_UNKNOWN = 452

_SECCOMP, _SET_FILTER, _NEW_LISTENER = 317, 1, 8
_X86_64 = 0xC000003E
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_MSG_FASTOPEN, _SOCKET_KIND = 0x20000000, 0xF

Program = List[Tuple[int, int, int, int]]
_ALLOW: Program = [(_RETURN, 0, 0, 0x7FFF0000)]
_ASK: Program = [(_RETURN, 0, 0, 0x7FC00000)]


def _fail(number: int = errno.EACCES) -> Program:
    return [(_RETURN, 0, 0, 0x00050000 | number)]


def _if_call(number: int, body: Program) -> Program:
    """`body` must end in a verdict, since it loads other values than the call's number."""
    return [(_IF_EQUAL, 0, len(body), number), *body]


def _if_argument(index: int, value: int, body: Program, mask: int = 0xFFFFFFFF) -> Program:
    load = [(_LOAD, 0, 0, _ARGUMENTS + 8 * index), (_AND, 0, 0, mask)]
    return [*load, (_IF_EQUAL, 0, len(body), value), *body]


def _opening(flags: int, watch_files: bool) -> Program:
    """Before Linux 6.2, Landlock lets a file that is opened for reading be truncated."""
    truncating = [
        _if_argument(flags, os.O_TRUNC | mode, _fail(), os.O_TRUNC | os.O_ACCMODE)
        for mode in (os.O_RDONLY, os.O_ACCMODE)
    ]
    listing = _if_argument(flags, os.O_DIRECTORY, _ASK, os.O_DIRECTORY | os.O_PATH | os.O_ACCMODE)
    watching = _if_argument(flags, 0, _ASK, os.O_PATH) if watch_files else listing
    return [*truncating[0], *truncating[1], *watching, *_ALLOW]


def _network() -> dict[int, Program]:
    """A stream socket may be made, but never connected. Any other kind could send at once."""
    stream = _if_argument(1, socket.SOCK_STREAM, _ALLOW, _SOCKET_KIND)
    local = [*stream, *_if_argument(1, socket.SOCK_SEQPACKET, _ALLOW, _SOCKET_KIND), *_fail()]
    making = _if_argument(0, socket.AF_UNIX, local)
    for family in (socket.AF_INET, socket.AF_INET6):
        tcp = [*_if_argument(2, 0, stream), *_if_argument(2, socket.IPPROTO_TCP, stream)]
        making += _if_argument(0, family, [*tcp, *_fail()])
    making += _fail()
    rules = {_SOCKET: making, _SOCKETPAIR: making, CONNECT: _ASK}
    for call, flags in ((_SENDTO, 3), (_SENDMSG, 2), (_SENDMMSG, 3)):
        rules[call] = [*_if_argument(flags, _MSG_FASTOPEN, _fail(), _MSG_FASTOPEN), *_ALLOW]
    return {**rules, _ACCEPT: _fail(), _ACCEPT4: _fail()}


def restrict(policy: Policy) -> int:
    """Filter this thread and all that it starts. Returns the descriptor for the monitor."""
    rules = {
        OPENAT: _opening(2, policy.watch_files),
        OPEN: _opening(1, policy.watch_files),
        **dict.fromkeys((TRUNCATE, CHMOD, FCHMOD, FCHMODAT, UTIMENSAT), _ASK),
        **dict.fromkeys(_FORBIDDEN, _fail(errno.EPERM)),
        **dict.fromkeys(_ABSENT, _fail(errno.ENOSYS)),
        **({} if policy.network else _network()),
    }
    program = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, _X86_64), *_fail(errno.ENOSYS)]
    program += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _FIRST_UNKNOWN), *_fail(errno.ENOSYS)]
    for number, body in rules.items():
        program += _if_call(number, body)
    return _install(program + _ALLOW)


def try_listener() -> None:
    """A process can have only one listener, and WSL and some container engines take it."""
    kernel.forbid_new_privileges()
    os.close(_install(_ALLOW))


def _install(program: Program) -> int:
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    return kernel.call(_SECCOMP, _SET_FILTER, _NEW_LISTENER, header)
