"""Which package index the user has chosen, in uv's settings or pip's."""

from __future__ import annotations

import configparser
import contextlib
import os
import re
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

_ADDRESS = re.compile(r"\b(?:https?|file)://[^\s`'\"<>)]+")


@dataclass(frozen=True, repr=False)  # no repr: an address may hold credentials
class IndexSettings:
    url: str
    extra_urls: tuple[str, ...] = ()

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]


def without_addresses(text: str) -> str:
    """The whole address goes, since some indexes take their token in the path."""
    return _ADDRESS.sub("<address>", text)


def read_settings() -> IndexSettings:
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    uv, pip = _uv_file(), _pip_files()
    indexes = [entry for entry in uv.get("index", []) if not entry.get("explicit")]
    choices = [
        *(os.environ.get(name) for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")),
        *(entry.get("url") for entry in indexes if entry.get("default")),
        uv.get("index-url"),
        uv.get("pip", {}).get("index-url"),
        pip.get("index-url"),
    ]
    extra = [
        *(os.environ.get(n, "") for n in ("UV_INDEX", "UV_EXTRA_INDEX_URL", "PIP_EXTRA_INDEX_URL")),
        *(entry.get("url", "") for entry in indexes if not entry.get("default")),
        *uv.get("extra-index-url", []),
        pip.get("extra-index-url", ""),
    ]
    url = next(filter(None, choices), PYPI_SIMPLE_ENDPOINT)
    return IndexSettings(re.sub(r"^[\w-]+=", "", url), tuple(" ".join(extra).split()))


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _uv_file() -> dict[str, Any]:
    chosen = os.environ.get("UV_CONFIG_FILE")
    local = [folder / "uv.toml" for folder in (Path.cwd(), *Path.cwd().parents)]
    paths = [Path("/etc/uv/uv.toml"), _config_home() / "uv" / "uv.toml", *reversed(local)]
    settings: dict[str, Any] = {}
    for path in [Path(chosen)] if chosen else paths:
        with contextlib.suppress(OSError, ValueError):
            settings |= tomllib.loads(path.read_text())
    return settings


def _pip_files() -> dict[str, str]:
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return {}
    folders = [
        Path("/etc/xdg/pip"),
        Path("/etc"),
        Path.home() / ".pip",
        _config_home() / "pip",
        platformdirs.user_config_path("pip"),
        Path(sys.prefix),
    ]
    parser = configparser.RawConfigParser(strict=False)
    with contextlib.suppress(configparser.Error, UnicodeDecodeError):
        parser.read([*(folder / "pip.conf" for folder in folders), *filter(None, [chosen])])
    sections = filter(parser.has_section, ("global", "install"))
    return {key.replace("_", "-"): value for name in sections for key, value in parser.items(name)}
