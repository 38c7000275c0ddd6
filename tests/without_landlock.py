"""Run a command as on a kernel that has no Landlock: its three system calls do not exist."""

import ctypes
import errno
import os
import struct
import sys

LINES = [
    (0x20, 0, 0, 0),  # load the call's number
    (0x35, 0, 2, 444),
    (0x35, 1, 0, 447),
    (0x06, 0, 0, 0x00050000 | errno.ENOSYS),
    (0x06, 0, 0, 0x7FFF0000),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in LINES))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == 0
assert prctl(22, 2, struct.pack("HP", len(LINES), ctypes.addressof(code)), 0, 0) == 0
os.execvp(sys.argv[1], sys.argv[1:])
