"""Read a project's list of wheels from the package index, with a cached copy to fall back on."""

import functools
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from datetime import datetime, timedelta
from typing import TypeVar

from tfmatrix.envs import known
from tfmatrix.envs.cache import Cache
from tfmatrix.envs.index_settings import IndexSettings, Source, read_settings
from tfmatrix.envs.wheels import Wheel
from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.files import digest, read_cached_json, write_cached_json
from tfmatrix.model.progress import Progress

FRESH_SECONDS = 600
TIMEOUT_SECONDS = 20
#: For a whole listing. The timeout is for each read, so an index that trickles never meets it.
DEADLINE_SECONDS = 120
T = TypeVar("T")


class Index:
    """The package index that the user has chosen, with the places that `find-links` adds."""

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

        if self.settings.no_index:
            return False
        found = [
            true(name, wheel)
            for name in ("tensorflow-cpu", "tensorflow")
            for wheel in self._listed(name, self.settings.main, math.inf)
        ]
        return 2 * sum(found) > len(found)  # wheels for other platforms may have come late

    def wheels(self, project: str, max_age: float = FRESH_SECONDS) -> list[Wheel]:
        settings = self.settings
        sources = (*([] if settings.no_index else [settings.main]), *settings.find_links)
        if not sources:
            cause = "`no-index` is set, and `find-links` names nothing that exists"
            hint = "Give a folder of wheels as `find-links` in your pip or uv settings."
            raise BadInput(Problem(cause, hint))
        found: dict[str, Wheel] = {}
        for source in sources:
            for wheel in self._listed(project, source, max_age):
                found.setdefault(wheel.filename, wheel)  # the index knows times and yanks
        return list(found.values())

    def _listed(self, project: str, source: Source, max_age: float) -> list[Wheel]:
        if source.path:
            return self._fetch(project, source)
        path = self._cache.root / "index" / f"{project}-{digest(source.url)}.json"
        try:
            cached = [Wheel(*row) for row in read_cached_json(path)]
            age = time.time() - path.stat().st_mtime
        except (TypeError, OSError):
            age, cached = 0, None
        if cached is not None and 0 <= age < max_age:
            return cached
        try:
            wheels = self._fetch(project, source)
        except Fault as fault:
            if cached is None:
                raise
            hours = f"{age / 3600:.0f} hours"
            self._progress.note(f"warning: {fault.cause}; using the list of {hours} ago")
            return cached
        write_cached_json(path, wheels)
        return wheels

    def _fetch(self, project: str, source: Source) -> list[Wheel]:
        from pypi_simple import UnsupportedRepoVersionError

        from tfmatrix.envs.listing import list_wheels

        ask = functools.partial(list_wheels, project, source, self.settings, TIMEOUT_SECONDS)
        try:
            return _within(DEADLINE_SECONDS, ask)
        except (OSError, ValueError, UnsupportedRepoVersionError) as e:
            # Not the exception's own text, which holds the address and so any credentials.
            response = getattr(e, "response", None)
            cause = type(e).__name__ if response is None else f"HTTP {response.status_code}"
            kind = "package index" if source is self.settings.main else "`find-links` location"
            where = f"the local {kind}" if source.path else f"the {kind} at {source.host}"
            if source.path:
                hint = "Check its path in your pip or uv settings."
            elif cause in ("HTTP 401", "HTTP 403"):
                hint = "Check the credentials in its address, your .netrc or your keyring."
            else:
                hint = "Check the network, and the index in your pip or uv settings."
            raise Fault(f"cannot list {project} on {where} ({cause})", hint) from None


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
