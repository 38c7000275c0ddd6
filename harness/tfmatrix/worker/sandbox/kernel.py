"""System calls that Python has no function for, on x86-64."""

from __future__ import annotations

import ctypes
import os
import struct

_LIBC = ctypes.CDLL(None, use_errno=True)
_CAPGET, _CAPSET, _PRCTL = 125, 126, 157
_NO_NEW_PRIVS = 38
_CAPABILITIES_V3 = 0x20080522
#: Root keeps this one, so that it can still open what the user has allowed.
_DAC_OVERRIDE = 1 << 1


def call(number: int, *arguments: object) -> int:
    given = (ctypes.c_long(one) if isinstance(one, int) else one for one in (number, *arguments))
    result: int = _LIBC.syscall(*given)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def forbid_new_privileges() -> None:
    call(_PRCTL, _NO_NEW_PRIVS, 1, 0, 0, 0)


def drop_privileges() -> None:
    """With its capabilities, root could read other processes' memory in spite of Landlock."""
    forbid_new_privileges()
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITIES_V3, 0))
    held = ctypes.create_string_buffer(24)
    call(_CAPGET, header, held)
    kept = struct.unpack_from("I", held.raw)[0] & _DAC_OVERRIDE
    call(_CAPSET, header, struct.pack("6I", kept, kept, 0, 0, 0, 0))
