"""Find and read the settings of pip and uv.

Neither tool can do it for us. `uv --show-settings` is a hidden debugging dump that masks
passwords. pip has no Python API, and `pip config list` adds a third of a second to each command.
"""

import configparser
import os
import re
import sys
import tomllib
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import BaseModel, Field, ValidationError

from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown

TRUE, FALSE = ("1", "true", "t", "yes", "y", "on"), ("0", "false", "f", "no", "n", "off")


class UvIndex(BaseModel):
    """An `[[index]]` table."""

    url: str
    name: str | None = None
    default: bool = False
    explicit: bool = False
    format: Literal["simple", "flat"] = "simple"
    authenticate: Literal["auto", "always", "never"] = "auto"


class UvTable(BaseModel):
    """The keys that uv takes both at the top of a file and under `[pip]`."""

    index_url: str | None = Field(None, alias="index-url")
    extra_index_url: tuple[str, ...] = Field((), alias="extra-index-url")
    find_links: tuple[str, ...] = Field((), alias="find-links")
    no_index: bool | None = Field(None, alias="no-index")
    keyring_provider: str | None = Field(None, alias="keyring-provider")


class UvFile(UvTable):
    """A `uv.toml`, or the `[tool.uv]` of a `pyproject.toml`."""

    #: Relative addresses start here.
    folder: Path
    index: tuple[UvIndex, ...] = ()
    allow_insecure_host: tuple[str, ...] = Field((), alias="allow-insecure-host")
    python_downloads: str | None = Field(None, alias="python-downloads")
    pip: UvTable = Field(default_factory=lambda: UvTable.model_validate({}))


def uv_files() -> list[UvFile]:
    """uv's settings files: the nearest project's, the user's and the system's, in that order."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        levels = [[Path(chosen).absolute()]]
    elif os.environ.get("UV_NO_CONFIG", "").lower() in TRUE:
        levels = []
    else:
        above = (Path.cwd(), *Path.cwd().parents)
        levels = [
            [folder / name for folder in above for name in ("uv.toml", "pyproject.toml")],
            [_config_home() / "uv" / "uv.toml"],
            [folder / "uv" / "uv.toml" for folder in (*_system_folders(), Path("/etc"))],
        ]
    return [file for paths in levels if (file := next(filter(None, map(_read_uv, paths)), None))]


def pip_options() -> dict[str, str]:
    """The options that `pip install` gets from its files and, in preference, from variables."""
    variables = {
        name.removeprefix("PIP_").lower(): value
        for name, value in os.environ.items()
        if name.startswith("PIP_")
    }
    options = (*_pip_files(), *variables.items())
    return {key.replace("_", "-"): value for key, value in options if value}


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _system_folders() -> list[Path]:
    return [*map(Path, (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep))]


def _read_uv(path: Path) -> UvFile | None:
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        if path.name == "pyproject.toml":
            settings = settings.get("tool", {}).get("uv")
        if not isinstance(settings, dict):
            return None
        return UvFile.model_validate(settings | {"folder": path.parent})
    except OSError:
        return None
    except ValidationError as error:
        key = [part for part in error.errors()[0]["loc"] if isinstance(part, str)][-1]
        lines = enumerate(path.read_text("utf-8-sig").splitlines(), 1)
        number = next((n for n, text in lines if re.search(rf"\b{key}\s*=", text)), 1)
        raise _unreadable(path, number, f"`{key}` is missing or has a wrong value") from None
    except ValueError as error:
        if path.name == "pyproject.toml":
            return None  # as uv does: it may be somebody else's
        line = re.search(r"at line (\d+)", str(error))
        raise _unreadable(path, int(line[1]) if line else 1) from None


def _pip_files() -> list[tuple[str, str]]:
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return []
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
    return [option for name in sections for option in parser.items(name)]


def _unreadable(path: Path, line: int, why: str = "these settings cannot be read") -> BadInput:
    """The error for unreadable settings. The parser's own words could hold credentials."""
    cause = f"{why}, so the package index is not known"
    return BadInput(Problem(cause, "Fix the file, or move it away.", f"{shown(path)}:{line}"))
