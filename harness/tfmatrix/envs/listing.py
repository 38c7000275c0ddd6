"""Ask one source, on the network or on disk, for a project's files."""

import contextlib
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name
from pypi_simple import DistributionPackage, NoSuchProjectError, ProjectPage, PyPISimple

from tfmatrix.envs.http import http_session
from tfmatrix.envs.index_settings import IndexSettings, Source
from tfmatrix.envs.wheels import Wheel

KEYRING_SECONDS = 60


def list_wheels(
    project: str, source: Source, settings: IndexSettings, timeout: float
) -> list[Wheel]:
    path = source.path
    if path and source.flat and path.is_dir():
        files = [Wheel(file.name, None, None, False) for file in sorted(path.iterdir())]
    elif path:
        files = [*map(_wheel, _local_page(project, path, source.flat))]
    else:
        files = [*map(_wheel, _remote_page(project, source, settings, timeout))]
    return [
        file
        for file in files
        if file.filename.endswith(".whl")
        and canonicalize_name(file.filename.partition("-")[0]) == canonicalize_name(project)
    ]


def _wheel(file: DistributionPackage) -> Wheel:
    # A web server's own listing of a folder cuts long names short in the text of its links.
    linked = unquote(urlsplit(file.url).path.rpartition("/")[2])
    name = linked if linked.endswith(".whl") else file.filename
    return Wheel(
        name, str(file.upload_time) if file.upload_time else None, file.size, file.is_yanked
    )


def _local_page(project: str, path: Path, flat: bool) -> list[DistributionPackage]:
    page = path if flat else path / canonicalize_name(project) / "index.html"
    if path.is_dir() and not page.exists():
        return []
    return ProjectPage.from_html(project, page.read_bytes()).packages


def _remote_page(
    project: str, source: Source, settings: IndexSettings, timeout: float
) -> list[DistributionPackage]:
    url = _logged_in(source, settings.keyring).url
    with http_session(settings) as session:
        if source.flat:
            reply = session.get(url, timeout=timeout)
            reply.raise_for_status()
            return ProjectPage.from_html(project, reply.content).packages
        try:
            return PyPISimple(url, session=session).get_project_page(project, timeout).packages
        except NoSuchProjectError:
            return []


def _logged_in(source: Source, keyring: bool) -> Source:
    """Complete a login that lacks its password, in the cases in which uv does."""
    parts = urlsplit(source.url)
    user = unquote(parts.username or "")
    if parts.password or not (user or source.authenticate == "always"):
        return source
    if keyring:
        address = parts._replace(netloc=source.host).geturl()
        for service in (address, source.host, f"{parts.scheme}://{source.host}"):
            if login := _ask_keyring(service, user):
                return source.with_login(*login)
    # A user name alone may be a token, which requests sends only with an empty password.
    return source.with_login(user, "") if user else source


def _ask_keyring(service: str, user: str) -> tuple[str, str] | None:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        lines = subprocess.check_output(
            ["keyring", "get", service, *([user] if user else ["--mode", "creds"])],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,  # it may repeat the address
            text=True,
            timeout=KEYRING_SECONDS,
        ).splitlines()
        login = [user, *lines] if user else lines
        if len(login) >= 2:
            return login[0], login[1]
    return None
