"""Read a project's list of wheels from the package index, with a cached copy to fall back on."""

from __future__ import annotations

import functools
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from tfmatrix.envs.cache import Cache
from tfmatrix.envs.index_settings import IndexSettings, read_settings
from tfmatrix.errors import Fault
from tfmatrix.files import digest, read_cached_json, write_cached_json
from tfmatrix.model.progress import Progress

if TYPE_CHECKING:
    import requests

FRESH_SECONDS = 600
TIMEOUT_SECONDS = 20
#: For a whole listing. The timeout is for each read, so an index that trickles never meets it.
DEADLINE_SECONDS = 120
RETRIES = 3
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
        import requests

        def ask() -> pypi_simple.ProjectPage:
            with pypi_simple.PyPISimple(self.settings.url, session=http_session()) as client:
                return client.get_project_page(project, timeout=TIMEOUT_SECONDS)

        try:
            page = _within(DEADLINE_SECONDS, ask)
        except pypi_simple.NoSuchProjectError:
            return []
        except (
            requests.RequestException,
            TimeoutError,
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


def http_session() -> requests.Session:
    import requests
    import truststore
    from requests.adapters import HTTPAdapter, Retry

    class SystemCertificates(HTTPAdapter):
        """Has requests trust the operating system's certificates."""

        def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            super().init_poolmanager(*args, ssl_context=context, **kwargs)

        def proxy_manager_for(self, proxy: str, **kwargs: Any) -> Any:
            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            return super().proxy_manager_for(proxy, ssl_context=context, **kwargs)

    retry = Retry(
        total=RETRIES,
        read=1,
        backoff_factor=0.5,
        status_forcelist=(429, 500, 502, 503, 504),
        raise_on_status=False,
        respect_retry_after_header=False,  # it could ask for hours
    )
    session = requests.Session()
    session.mount("https://", SystemCertificates(max_retries=retry))
    session.mount("http://", HTTPAdapter(max_retries=retry))
    return session
