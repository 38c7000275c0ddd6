"""Read a user's file in a child process, within limits on time and memory.

A small file can ask for any amount of work, in more ways than a parser can count: through a
decompressor, shared tables, or functions that call each other. And a damaged one can hang or crash
the HDF5 library. Only a process of its own can be stopped in every such case.
"""

import contextlib
import gc
import os
import pickle
import signal
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn, TypeVar

import psutil

from tfmatrix.errors import BadInput, Problem
from tfmatrix.worker.formats.limits import OverLimit

#: Processor time, so that neither a slow disk nor a busy machine counts.
MAX_SECONDS = 7.0
#: More for work that rightly grows with a file's size. A real graph takes up to half of this.
SECONDS_PER_MB = 5
MAX_MEMORY = 1 << 30
_SCALE = "TFMATRIX_READ_SCALE"
_POLL_SECONDS = 0.01
#: Made beforehand, since there is no memory left to make it with.
_OUT_OF_MEMORY = pickle.dumps(MemoryError())
T = TypeVar("T")


class Refused(BadInput):
    """A file is past a limit, or has crashed its reader."""


def run(where: str, read: Callable[[], T], size: int = 0) -> T:
    """Return or raise what `read` does, either of which must pickle.

    `size` is the number of bytes with which its time may grow.
    """
    scale = _scale()
    seconds, memory = (MAX_SECONDS + SECONDS_PER_MB * (size >> 20)) * scale, MAX_MEMORY * scale
    hint = f"If the file is sound, set {_SCALE}={scale * 4} to allow four times as much."
    try:
        return _in_child(read, seconds, memory)
    except OverLimit as error:
        cause, hint = str(error), ""
    except MemoryError:
        cause = f"reading it takes over the limit of {memory >> 20} MB of memory"
    except _Died as error:
        if error.code == -signal.SIGPROF:
            cause = f"reading it takes over the limit of {seconds:g} seconds"
        else:
            how = signal.strsignal(-error.code) if error.code < 0 else f"exit {error.code}"
            cause, hint = f"it has crashed its reader ({how})", "It may be damaged. Copy it again."
    raise Refused(Problem(cause, hint, where))


def _scale() -> int:
    text = os.environ.get("TFMATRIX_READ_SCALE") or "1"
    if not (text.isdecimal() and len(text) < 5 and int(text)):
        raise BadInput(Problem(f"'{text}' is not a whole number from 1 to 9999", where=_SCALE))
    return int(text)


class _Died(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


def _in_child(read: Callable[[], T], seconds: float, memory: int) -> T:
    # macOS ignores RLIMIT_AS, so watch resident memory instead.
    ceiling = psutil.Process().memory_info().rss + memory
    receiver, sender = Pipe(duplex=False)
    if not (pid := os.fork()):
        receiver.close()
        _serve(read, seconds, sender)
    sender.close()
    try:
        child = psutil.Process(pid)
        with contextlib.suppress(psutil.ZombieProcess):  # it may have answered since the poll
            while not receiver.poll(_POLL_SECONDS):
                if child.memory_info().rss > ceiling:
                    raise MemoryError
        answer = receiver.recv_bytes()
    except EOFError:
        answer = b""
    finally:
        receiver.close()
        os.kill(pid, signal.SIGKILL)
        status = os.waitpid(pid, 0)[1]
    if not answer:
        raise _Died(os.waitstatus_to_exitcode(status))
    result: T | Exception = pickle.loads(answer)
    if isinstance(result, Exception):
        raise result
    return result


def _serve(read: Callable[[], object], seconds: float, sender: Connection) -> NoReturn:
    try:
        gc.freeze()  # the parent's garbage is not ours to finalize
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            answer = pickle.dumps(read())
        except MemoryError:
            answer = _OUT_OF_MEMORY
        except Exception as error:
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
            answer = pickle.dumps(error)
        signal.setitimer(signal.ITIMER_PROF, 0)
        sender.send_bytes(answer)
    finally:
        os._exit(1)
