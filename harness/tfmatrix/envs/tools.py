"""Run uv, and other programs that must end when the run is cancelled or killed."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from uv import find_uv_bin

from tfmatrix.envs.cache import Cache
from tfmatrix.envs.index import Index
from tfmatrix.envs.uv_setup import config_pipe, uv_variables
from tfmatrix.errors import Cancelled, Fault
from tfmatrix.worker.process.blame import says_disk_full

TIMEOUT_SECONDS = 3600
# The command's group ends when our end of its input closes, which it does however we die.
_ON_A_LIFELINE = (
    "/bin/sh",
    "-c",
    'exec 3<&0 </dev/null; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-',
    "sh",
)
NO_SPACE_HINT = "Free some space, lower `cache_budget`, or run `tfmatrix envs prune --all`."


class Unsolvable(Fault):
    """The index answered, and has no versions that fit together."""


class Undated(Unsolvable):
    """No versions fit, and some were passed over because their index gives no upload time."""


def disk_full() -> Fault:
    return Fault("the disk is full", NO_SPACE_HINT)


class Tools:
    """Runs helper programs, and ends those that are still running when the run is cancelled."""

    def __init__(self, cache: Cache, index: Index) -> None:
        self._cache, self._index = cache, index
        self._running: set[subprocess.Popen[str]] = set()
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True
        for process in list(self._running):
            _kill(process)

    def run(
        self,
        command: Sequence[str | Path],
        variables: Mapping[str, str],
        *,
        folder: Path | None = None,
        timeout: float = TIMEOUT_SECONDS,
        watch: Callable[[str], None] = lambda line: None,
        descriptors: Sequence[int] = (),
    ) -> tuple[int, str]:
        """The exit status, and all that the program printed."""
        with subprocess.Popen(
            [*_ON_A_LIFELINE, *command],
            env=variables,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            pass_fds=descriptors,
            start_new_session=True,
        ) as process:
            self._running.add(process)
            timer = threading.Timer(0 if self._cancelled else timeout, _kill, [process])
            timer.daemon = True
            timer.start()
            try:
                assert process.stdout is not None
                lines = []
                for line in process.stdout:
                    lines.append(line)
                    watch(line.strip())
                process.wait()
            finally:
                timer.cancel()
                _kill(process)
                self._running.discard(process)
        if self._cancelled:
            raise Cancelled
        return process.returncode, "".join(lines)

    def uv(
        self,
        *arguments: str | Path,
        folder: Path | None = None,
        watch: Callable[[str], None] = lambda line: None,
    ) -> str:
        settings = self._index.settings
        with (
            self._cache.lock("downloads", shared=True),
            self._cache.scratch() as scratch,
            config_pipe(settings) as config,
        ):
            options = ("--no-config", f"--config-file=/dev/fd/{config}", "--color=never")
            status, output = self.run(
                [find_uv_bin(), *options, *arguments],
                uv_variables(settings, self._cache.root / "downloads", scratch),
                folder=folder,
                watch=watch,
                descriptors=[config],
            )
        if status:
            start = max(output.find("error:"), output.find("×"), 0)
            cause = " ".join(settings.redact(output[start:]).split())
            if len(cause) > 900:  # a failed build: its start names the package, its end the cause
                cause = f"{cause[:400]} [...] {cause[-400:]}"
            if says_disk_full(output):
                raise disk_full()
            unsolvable = Undated if "is missing an upload date" in output else Unsolvable
            kind = unsolvable if "No solution found" in output else Fault
            raise kind(f"uv failed: {cause or f'status {status}'}")
        return output


def _kill(process: subprocess.Popen[str]) -> None:
    if process.returncode is None:
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
