"""Where the user gets packages from, by uv's settings and pip's together."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from tfmatrix.envs.settings_files import FALSE, TRUE, UvFile, pip_options, uv_files
from tfmatrix.errors import BadInput, Problem, suggest

_IN_ADDRESS = r"[^\s`'\"<>)]"
_ADDRESS = re.compile(rf"\b(?:https?|file)://{_IN_ADDRESS}+")
_SETTINGS = "your pip or uv settings"
#: pip's `auto` asks no keyring when there is nobody to prompt, and uv can only run the program.
_ASKS_KEYRING = {"auto": False, "disabled": False, "import": True, "subprocess": True}


@dataclass(frozen=True, repr=False)  # no repr: an address may hold credentials
class Source:
    """An index, or a place that `find-links` names."""

    #: A local path is an absolute `file://` address.
    url: str
    #: One folder or page has the files of all projects.
    flat: bool = False
    #: uv's setting. With `always`, a keyring is asked even without a user name.
    authenticate: str = "auto"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def path(self) -> Path | None:
        return Path(unquote(urlsplit(self.url).path)) if self.url.startswith("file:") else None

    def with_login(self, user: str, password: str | None) -> "Source":
        login = ":".join(quote(part, "") for part in (user, password) if part is not None)
        return replace(
            self, url=urlsplit(self.url)._replace(netloc=f"{login}@{self.host}").geturl()
        )


@dataclass(frozen=True, repr=False)
class IndexSettings:
    """The sources of packages, and the settings that are needed to reach them."""

    main: Source
    extras: tuple[Source, ...] = ()
    find_links: tuple[Source, ...] = ()
    #: Only `find_links` may be asked.
    no_index: bool = False
    #: pip takes the best version on any of its indexes, and uv the first index with the package.
    best_match: bool = False
    #: Whether the `keyring` program is asked for passwords.
    keyring: bool = False
    #: Files or folders of certificate authorities, which are trusted beside the usual ones.
    certs: tuple[Path, ...] = ()
    proxy: str | None = None
    #: Hosts, each with or without a port, whose certificates are not checked.
    trusted_hosts: tuple[str, ...] = ()
    #: Whether uv may download a Python.
    python_downloads: bool = True

    @property
    def url(self) -> str:
        return self.main.url

    def redact(self, text: str) -> str:
        """Take addresses out of a text, and the paths of local sources too."""
        sources = (self.main, *self.extras, *self.find_links)
        for start in sorted({str(one.path or one.url) for one in sources}, key=len, reverse=True):
            text = re.sub(rf"(?<![\w/]){re.escape(start)}{_IN_ADDRESS}*", "<address>", text)
        return without_addresses(text)


def without_addresses(text: str) -> str:
    """Take whole addresses out of a text, since some indexes have their token in the path."""
    return _ADDRESS.sub("<address>", text)


def read_settings() -> IndexSettings:
    variable, files, pip = os.environ.get, uv_files(), pip_options()
    tables = [table for file in files for table in (file.pip, file)]
    uv_extras = tuple(_uv_extras(files))
    pip_extras = tuple(map(_source, pip.get("extra-index-url", "").split()))
    uv_no_index = next((table.no_index for table in tables if table.no_index is not None), False)
    providers = [variable("UV_KEYRING_PROVIDER"), variable("PIP_KEYRING_PROVIDER")]
    providers += [*(table.keyring_provider for table in tables), pip.get("keyring-provider")]
    proxy = pip.get("proxy")
    hosts = [*pip.get("trusted-host", "").split(), *variable("UV_INSECURE_HOST", "").split()]
    hosts += [host for file in files for host in file.allow_insecure_host]
    downloads = [variable("UV_PYTHON_DOWNLOADS"), *(file.python_downloads for file in files)]
    return IndexSettings(
        _main(files, pip),
        uv_extras + pip_extras,
        _find_links(files, pip),
        no_index=uv_no_index or _pip_no_index(pip),
        best_match=bool(pip_extras) and not uv_extras,
        keyring=_asks_keyring(next(filter(None, providers), "auto")),
        certs=_certs(pip),
        proxy=(proxy if "://" in proxy else f"http://{proxy}") if proxy else None,
        trusted_hosts=tuple(host.rpartition("://")[2].rstrip("/").lower() for host in hosts),
        python_downloads=next(filter(None, downloads), None) not in ("never", "manual"),
    )


def _main(files: Sequence[UvFile], pip: Mapping[str, str]) -> Source:
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"):
        if text := os.environ.get(name):
            return _named(text)
    for file in files:
        for source in _uv_indexes(file, default=True):
            return source
        if text := file.pip.index_url or file.index_url:
            return _source(text, file.folder)
    return _source(pip.get("index-url", PYPI_SIMPLE_ENDPOINT))


def _uv_extras(files: Sequence[UvFile]) -> Iterator[Source]:
    for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL"):
        yield from map(_named, os.environ.get(name, "").split())
    for file in files:
        yield from _uv_indexes(file, default=False)
        for text in (*file.pip.extra_index_url, *file.extra_index_url):
            yield _source(text, file.folder)


def _uv_indexes(file: UvFile, default: bool) -> Iterator[Source]:
    for entry in file.index:
        if entry.default == default and (default or not entry.explicit):
            source = _source(entry.url, file.folder, entry.name)
            yield replace(source, flat=entry.format == "flat", authenticate=entry.authenticate)


def _find_links(files: Sequence[UvFile], pip: Mapping[str, str]) -> tuple[Source, ...]:
    """A local path that does not exist is left out. pip ignores it too, but uv would fail."""
    found = [_source(text) for text in os.environ.get("UV_FIND_LINKS", "").split(",") if text]
    for file in files:
        found += [_source(text, file.folder) for text in (*file.pip.find_links, *file.find_links)]
    found += map(_source, pip.get("find-links", "").split())
    there = (one for one in found if one.path is None or os.path.exists(one.path))
    return tuple(dict.fromkeys(replace(one, flat=True) for one in there))


def _named(text: str) -> Source:
    """uv's variables take `NAME=ADDRESS` as well as an address."""
    named = re.fullmatch(r"([\w.-]+)=(.*)", text)
    return _source(named[2], name=named[1]) if named else _source(text)


def _source(text: str, folder: Path = Path(), name: str | None = None) -> Source:
    """A path starts at `folder`. uv looks for a named index's credentials among the variables."""
    try:
        parts = urlsplit(text)
    except ValueError:  # its own words could hold credentials
        raise BadInput(Problem("an address is malformed", where=_SETTINGS)) from None
    if parts.scheme == "file" or "://" not in text:
        path = unquote(parts.path) if parts.scheme == "file" else os.path.expanduser(text)
        return Source(Path(os.path.abspath(folder / path)).as_uri())
    if name and "@" not in parts.netloc:
        prefix = "UV_INDEX_" + re.sub(r"\W", "_", name).upper()
        user, password = (os.environ.get(f"{prefix}_{key}") for key in ("USERNAME", "PASSWORD"))
        if user or password:
            return Source(text).with_login(user or "", password or None)
    return Source(text)


def _pip_no_index(pip: Mapping[str, str]) -> bool:
    value = pip.get("no-index", "no").lower()
    if value not in (*TRUE, *FALSE):
        raise BadInput(
            Problem(f"pip's `no-index` cannot be '{value}'", "Write true or false.", _SETTINGS)
        )
    return value in TRUE


def _asks_keyring(provider: str) -> bool:
    if provider not in _ASKS_KEYRING:
        cause = f"`keyring-provider` cannot be '{provider}'"
        raise BadInput(Problem(cause, suggest(provider, _ASKS_KEYRING), _SETTINGS))
    return _ASKS_KEYRING[provider]


def _certs(pip: Mapping[str, str]) -> tuple[Path, ...]:
    name = "REQUESTS_CA_BUNDLE" if os.environ.get("REQUESTS_CA_BUNDLE") else "CURL_CA_BUNDLE"
    paths = []
    for setting, text in (("pip's `cert`", pip.get("cert")), (name, os.environ.get(name))):
        if text:
            path = os.path.abspath(os.path.expanduser(text))
            if not os.path.exists(path):
                raise BadInput(
                    Problem(f"{setting} names this file, which is not there", where=path)
                )
            paths.append(Path(path))
    return tuple(dict.fromkeys(paths))
