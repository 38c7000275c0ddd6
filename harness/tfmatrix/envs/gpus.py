"""The machine's NVIDIA GPUs, lent to one job at a time."""

import contextlib
import functools
import os
import queue
import subprocess
from collections.abc import Iterator


def find_gpus() -> list[str]:
    """Ask the driver for its GPUs, so that a machine without any downloads nothing for them."""
    command = ["nvidia-smi", "--query-gpu=index,uuid", "--format=csv,noheader"]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    rows = [line.replace(" ", "").split(",") for line in done.stdout.splitlines() if "," in line]
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return [uuid for _, uuid in rows]
    names = [name.strip() for name in visible.split(",")]
    return [
        uuid
        for index, uuid in rows
        if any(
            name == index or (name.startswith("GPU-") and uuid.startswith(name)) for name in names
        )
    ]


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
        command = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        return "; ".join(sorted(set(done.stdout.strip().splitlines())))

    @contextlib.contextmanager
    def borrow(self) -> Iterator[str]:
        gpu = self._free.get()
        try:
            yield gpu
        finally:
            self._free.put(gpu)
