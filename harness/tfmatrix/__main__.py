"""The entry point. It imports nothing slow until Ctrl-C can no longer end in a traceback."""

import errno
import io
import os
import signal
import sys
from typing import Any


class _Output(io.FileIO):
    """Drops what nobody reads any more, so that `| head` changes neither the run nor its exit."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO):  # EIO: the terminal has hung up
                raise
            return len(data)


def _leave(*_: object) -> None:
    _Output(2, "w", closefd=False).write(b"Interrupted.\n")
    os._exit(3)


def main() -> None:
    signal.signal(signal.SIGINT, _leave)  # until a command has something to wind up
    for name in ("stdout", "stderr"):
        if stream := getattr(sys, name):
            raw = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
            # A title must not end a run whose terminal takes only ASCII.
            text = io.TextIOWrapper(raw, stream.encoding, "backslashreplace", line_buffering=True)
            setattr(sys, name, text)

    from tfmatrix import cli

    try:
        cli.main(prog_name="tfmatrix")
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


if __name__ == "__main__":
    main()
