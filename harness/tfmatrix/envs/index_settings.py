"""Which package index the user has chosen, in uv's settings or pip's."""

import configparser
import os
import re
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

import platformdirs
from pydantic import BaseModel, Field

from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown

_ADDRESS = re.compile(r"\b(?:https?|file)://[^\s`'\"<>)]+")


@dataclass(frozen=True, repr=False)  # no repr: an address may hold credentials
class IndexSettings:
    """The index's address, and the settings that uv needs to reach it."""

    url: str
    extra_urls: tuple[str, ...] = ()
    #: pip takes the best version on any of its indexes, and uv the first index with the package.
    best_match: bool = False
    #: A file of certificate authorities.
    cert: str | None = None
    proxy: str | None = None
    #: Hosts, each with or without a port, whose certificates are not checked.
    trusted_hosts: tuple[str, ...] = ()
    #: Whether uv may download a Python.
    python_downloads: bool = True

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]


def without_addresses(text: str) -> str:
    """Take whole addresses out of a text, since some indexes have their token in the path."""
    return _ADDRESS.sub("<address>", text)


def read_settings() -> IndexSettings:
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    variable, files, pip = os.environ.get, _uv_files(), _pip_files()
    main = [variable("UV_DEFAULT_INDEX"), variable("UV_INDEX_URL"), variable("PIP_INDEX_URL")]
    extra = f"{variable('UV_INDEX', '')} {variable('UV_EXTRA_INDEX_URL', '')}".split()
    for file in files:
        for entry in file.index:
            if entry.default or not entry.explicit:
                named = f"{entry.name}={entry.url}" if entry.name else entry.url
                (main if entry.default else extra).append(named)
        main += [file.pip.index_url, file.index_url]
        extra += [*file.pip.extra_index_url, *file.extra_index_url]
    url = next(filter(None, [*main, pip.get("index-url")]), PYPI_SIMPLE_ENDPOINT)
    pips = (variable("PIP_EXTRA_INDEX_URL") or pip.get("extra-index-url", "")).split()
    cert, proxy, trusted = (
        variable(f"PIP_{key.upper().replace('-', '_')}") or pip.get(key, "")
        for key in ("cert", "proxy", "trusted-host")
    )
    cert = cert and os.path.abspath(os.path.expanduser(cert))
    if cert and not os.path.exists(cert):
        raise BadInput(Problem("pip's `cert` names this file, which is not there", where=cert))
    hosts = [*trusted.split(), *variable("UV_INSECURE_HOST", "").split()]
    hosts += [host for file in files for host in file.allow_insecure_host]
    downloads = [variable("UV_PYTHON_DOWNLOADS"), *(file.python_downloads for file in files)]
    return IndexSettings(
        _address(url),
        tuple(map(_address, extra + pips)),
        best_match=bool(pips) and not extra,
        cert=cert or None,
        proxy=(proxy if "://" in proxy else f"http://{proxy}") if proxy else None,
        trusted_hosts=tuple(host.rpartition("://")[2].rstrip("/").lower() for host in hosts),
        python_downloads=next(filter(None, downloads), None) not in ("never", "manual"),
    )


def _address(text: str) -> str:
    """uv takes `NAME=ADDRESS`, and looks for that name's credentials among the variables."""
    named = re.fullmatch(r"([\w.-]+)=(.*)", text)
    if not named:
        return text
    prefix, parts = "UV_INDEX_" + re.sub(r"\W", "_", named[1]).upper(), urlsplit(named[2])
    login = [quote(os.environ.get(f"{prefix}_{key}", ""), "") for key in ("USERNAME", "PASSWORD")]
    if "@" in parts.netloc or not any(login):
        return named[2]
    return parts._replace(netloc=f"{':'.join(login)}@{parts.netloc}").geturl()


class _UvIndex(BaseModel):
    url: str
    name: str | None = None
    default: bool = False
    explicit: bool = False


class _UvAddresses(BaseModel):
    index_url: str | None = Field(None, alias="index-url")
    extra_index_url: tuple[str, ...] = Field((), alias="extra-index-url")


class _UvFile(_UvAddresses):
    index: tuple[_UvIndex, ...] = ()
    allow_insecure_host: tuple[str, ...] = Field((), alias="allow-insecure-host")
    python_downloads: str | None = Field(None, alias="python-downloads")
    pip: _UvAddresses = Field(default_factory=lambda: _UvAddresses.model_validate({}))


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _system_folders() -> list[Path]:
    return [*map(Path, (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep))]


def _uv_files() -> list[_UvFile]:
    """uv's settings files: the nearest project's, the user's and the system's, in that order."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        levels = [[Path(chosen)]]
    elif os.environ.get("UV_NO_CONFIG", "").lower() in ("1", "true", "yes", "on"):
        levels = []
    else:
        above = (Path.cwd(), *Path.cwd().parents)
        levels = [
            [folder / name for folder in above for name in ("uv.toml", "pyproject.toml")],
            [_config_home() / "uv" / "uv.toml"],
            [folder / "uv" / "uv.toml" for folder in (*_system_folders(), Path("/etc"))],
        ]
    return [file for paths in levels if (file := next(filter(None, map(_read_uv, paths)), None))]


def _read_uv(path: Path) -> _UvFile | None:
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        if path.name == "pyproject.toml":
            settings = settings.get("tool", {}).get("uv")
        return None if settings is None else _UvFile.model_validate(settings)
    except OSError:
        return None
    except ValueError as error:
        if path.name == "pyproject.toml":
            return None  # as uv does: it may be somebody else's
        line = re.search(r"at line (\d+)", str(error))
        raise _unreadable(path, int(line[1]) if line else 1) from None


def _pip_files() -> dict[str, str]:
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return {}
    users = [Path.home() / ".pip", _config_home() / "pip", platformdirs.user_config_path("pip")]
    folders = [
        *(folder / "pip" for folder in _system_folders()),
        Path("/etc"),
        *([] if os.path.exists(chosen) else users),
        Path(sys.prefix),
    ]
    parser = configparser.RawConfigParser(strict=False)
    for path in (*(folder / "pip.conf" for folder in folders), Path(chosen)):
        try:
            parser.read(path, "utf-8-sig")
        except (configparser.Error, UnicodeDecodeError) as error:
            line = getattr(error, "lineno", None) or getattr(error, "errors", [(1,)])[0][0]
            raise _unreadable(path, line) from None
    sections = filter(parser.has_section, ("global", "install"))
    return {key.replace("_", "-"): value for name in sections for key, value in parser.items(name)}


def _unreadable(path: Path, line: int) -> BadInput:
    """The error for unreadable settings. The parser's own words could hold credentials."""
    cause = "these settings cannot be read, so the package index is not known"
    return BadInput(Problem(cause, "Mend the file, or move it away.", f"{shown(path)}:{line}"))
