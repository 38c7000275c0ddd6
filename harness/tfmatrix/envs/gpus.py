"""The machine's NVIDIA GPUs, lent to one job at a time."""

import contextlib
import functools
import os
import queue
import subprocess
from collections.abc import Iterator


def find_gpus() -> list[str]:
    """Ask the driver for its GPUs, so that a machine without any downloads nothing for them."""
    listed = _ask_driver("--query-gpu=index,uuid", "--format=csv,noheader")
    rows = [line.replace(" ", "").split(",") for line in listed.splitlines() if "," in line]
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return [uuid for _, uuid in rows]
    names = [name.strip() for name in visible.split(",")]
    # The instances of a GPU that is split (MIG) are in no query, only in this list.
    instances = [name for name in names if name.startswith("MIG-") and name in _ask_driver("-L")]
    return instances + [
        uuid
        for index, uuid in rows
        if any(
            name == index or (name.startswith("GPU-") and uuid.startswith(name)) for name in names
        )
    ]


def _ask_driver(*arguments: str) -> str:
    try:
        command = ["nvidia-smi", *arguments]
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return ""


class Gpus:
    """The pool of this machine's GPUs."""

    def __init__(self) -> None:
        self._free: queue.LifoQueue[str] = queue.LifoQueue()
        self._found = find_gpus()
        for gpu in self._found:
            self._free.put(gpu)

    @property
    def present(self) -> bool:
        return bool(self._found)

    @functools.cached_property
    def models(self) -> str:
        """Part of a GPU job's cache key, as the CPU's model is of every job's."""
        listed = _ask_driver("--query-gpu=name,driver_version", "--format=csv,noheader")
        return "; ".join(sorted(set(listed.strip().splitlines())))

    @contextlib.contextmanager
    def borrow(self) -> Iterator[str]:
        gpu = self._free.get()
        try:
            yield gpu
        finally:
            self._free.put(gpu)
