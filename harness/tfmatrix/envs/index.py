"""Read a project's list of wheels from the package index, with a cached copy to fall back on."""

import functools
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

from tfmatrix.envs import known
from tfmatrix.envs.cache import Cache
from tfmatrix.envs.index_settings import IndexSettings, read_settings
from tfmatrix.errors import Fault
from tfmatrix.files import digest, read_cached_json, write_cached_json
from tfmatrix.model.progress import Progress

FRESH_SECONDS = 600
TIMEOUT_SECONDS = 20
#: For a whole listing. The timeout is for each read, so an index that trickles never meets it.
DEADLINE_SECONDS = 120
T = TypeVar("T")


class Wheel(NamedTuple):
    """One file that the index lists."""

    filename: str
    uploaded: str | None
    size: int | None
    yanked: bool


class Index:
    """The package index that the user has chosen."""

    def __init__(self, cache: Cache, progress: Progress) -> None:
        self._cache, self._progress = cache, progress

    @functools.cached_property
    def settings(self) -> IndexSettings:
        return read_settings()

    @functools.cached_property
    def has_upload_times(self) -> bool:
        """Some mirrors give none, and some give the time at which they first fetched a file."""

        def true(name: str, wheel: Wheel) -> bool:
            if wheel.uploaded is None:
                return False
            ours = known.upload_time(name, wheel.filename.split("-")[1])
            return not ours or datetime.fromisoformat(wheel.uploaded) < ours + timedelta(days=1)

        names = ("tensorflow-cpu", "tensorflow")
        found = [true(name, wheel) for name in names for wheel in self.wheels(name, math.inf)]
        return 2 * sum(found) > len(found)  # wheels for other platforms may have come late

    def wheels(self, project: str, max_age: float = FRESH_SECONDS) -> list[Wheel]:
        path = self._cache.root / "index" / f"{project}-{digest(self.settings.url)}.json"
        try:
            cached = [Wheel(*row) for row in read_cached_json(path)]
            age = time.time() - path.stat().st_mtime
        except (TypeError, OSError):
            age, cached = 0, None
        if cached is not None and 0 <= age < max_age:
            return cached
        try:
            wheels = self._fetch(project)
        except Fault as fault:
            if cached is None:
                raise
            hours = f"{age / 3600:.0f} hours"
            self._progress.note(f"warning: {fault.cause}; using the list of {hours} ago")
            return cached
        write_cached_json(path, wheels)
        return wheels

    def _fetch(self, project: str) -> list[Wheel]:
        import pypi_simple

        from tfmatrix.envs.http import http_session

        def ask() -> pypi_simple.ProjectPage:
            session = http_session(self.settings)
            with pypi_simple.PyPISimple(self.settings.url, session=session) as client:
                return client.get_project_page(project, timeout=TIMEOUT_SECONDS)

        try:
            page = _within(DEADLINE_SECONDS, ask)
        except pypi_simple.NoSuchProjectError:
            return []
        except (
            OSError,
            ValueError,
            pypi_simple.UnsupportedRepoVersionError,
        ) as e:
            # Not the exception's own text, which holds the address and so any credentials.
            response = getattr(e, "response", None)
            cause = type(e).__name__ if response is None else f"HTTP {response.status_code}"
            raise Fault(
                f"cannot list {project} on the package index at {self.settings.host} ({cause})",
                "Check the network, and the index in your pip or uv settings.",
            ) from None
        return [
            Wheel(p.filename, str(p.upload_time) if p.upload_time else None, p.size, p.is_yanked)
            for p in page.packages
            if p.filename.endswith(".whl")
        ]


def _within(seconds: float, work: Callable[[], T]) -> T:
    """Run a function under a time limit, on a thread that cannot hold up the exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result(seconds)
