"""Read the packages that a project asks for: a requirements file, or the lock of its tool."""

import contextlib
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from tfmatrix.config.document import encoding_of
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown
from tfmatrix.worker.formats import limits

MAX_REQUIREMENTS_BYTES = 4 << 20
MAX_LOCK_BYTES = 32 << 20
MAX_INCLUDED = 100
TENSORFLOW = (
    "tensorflow",
    *(f"tensorflow-{build}" for build in ("cpu", "gpu", "macos", "intel", "aarch64", "cpu-aws")),
)
#: What a model's answers depend on most. One of these that we cannot install stops the command.
_ESSENTIAL = (*TENSORFLOW, "keras", "tf-keras", "numpy")
#: Markers are evaluated for the system that models are checked on, whatever the host is.
_LINUX = {
    "os_name": "posix",
    "sys_platform": "linux",
    "platform_system": "Linux",
    "platform_machine": "x86_64",
}
_INCLUDE = re.compile(r"(?:-[rc]|--requirement|--constraint)[\s=]*(.+)")
#: pip's options, and the paths and addresses of other projects.
_NO_REQUIREMENT = re.compile(r"$|[-.~/]|\S*(://|/|\.whl|\.tar\.gz|\.zip)")
_NOT_FROM_AN_INDEX = {"git", "url", "path", "directory", "editable", "file", "vcs", "archive"}


class Listed(NamedTuple):
    """What a project asks for."""

    requirements: list[Requirement]
    pythons: SpecifierSet


class Line(NamedTuple):
    """A line of a requirements file, without its comment and hashes."""

    text: str
    where: str = ""
    #: It includes a file that does not exist.
    dangling: bool = False


def read_listed(file: Path) -> Listed:
    """Addresses are never kept, since they may hold a password."""
    if not file.is_file():
        raise BadInput(Problem("there is no such file", where=shown(file)))
    limits.check_bytes("it", file.stat().st_size, MAX_LOCK_BYTES)
    text = _text(file)
    if file.suffix == ".toml" or re.search(r"(?m)^\[\[packages?\]\]", text):
        return _from_a_lock(text, shown(file))
    lines = pip_lines([Line(f"-r {file.name}")], file.parent, set())
    return Listed([one for line in lines if (one := _strictly(line))], SpecifierSet())


def holds(requirement: Requirement, python: str | None) -> bool:
    """Whether a requirement is meant for Linux, and for a Python such as 3.11 or 3.11.7."""
    own = {"python_version": ".".join(python.split(".")[:2])} if python else {}
    own |= (
        {"python_full_version": f"{python}.99" if python.count(".") < 2 else python}
        if python
        else {}
    )
    try:
        return requirement.marker is None or requirement.marker.evaluate(_LINUX | own)
    except (KeyError, ValueError):  # pip could not evaluate it either
        return False


def requirements_in(lines: Iterable[Line]) -> list[Requirement]:
    """Other lines are pip's options, paths and addresses."""
    found = []
    for line in lines:
        with contextlib.suppress(InvalidRequirement, RecursionError):
            found.append(Requirement(line.text))
    return found


def pip_lines(lines: Iterable[Line], folder: Path, visited: set[Path]) -> Iterator[Line]:
    """The lines, and those of the files that they include."""
    for line in lines:
        text = re.sub(r"(^|\s)#.*", "", line.text).strip()
        if not (include := _INCLUDE.fullmatch(text)):
            yield Line(re.sub(r"\s--.*", "", text), line.where)
            continue
        try:
            file = folder / include[1]
            size, real = file.stat().st_size, file.resolve()
        except (OSError, ValueError):
            yield Line(text, line.where, dangling=True)
            continue
        if file.is_file() and real not in visited:
            visited.add(real)
            limits.check_count("requirements files", len(visited), MAX_INCLUDED)
            limits.check_bytes(f"its {file.name}", size, MAX_REQUIREMENTS_BYTES)
            yield from pip_lines(_logical_lines(file), file.parent, visited)


def _text(file: Path) -> str:
    raw = file.read_bytes()
    return raw.decode(encoding_of(raw), "replace").removeprefix("\ufeff")


def _logical_lines(file: Path) -> Iterator[Line]:
    parts, name = [], shown(file)
    for number, text in enumerate([*_text(file).splitlines(), ""], 1):
        parts.append(text.removesuffix("\\"))
        if "#" in text or not text.endswith("\\"):
            yield Line("".join(parts), f"{name}:{number - len(parts) + 1}")
            parts = []


def _strictly(line: Line) -> Requirement | None:
    if line.dangling:
        raise BadInput(Problem("the file that this line includes is missing", where=line.where))
    try:
        found = Requirement(line.text)
    except (InvalidRequirement, RecursionError):
        if not _NO_REQUIREMENT.match(line.text):
            hint = "It takes requirements.txt, uv.lock, poetry.lock and pylock.toml."
            raise BadInput(Problem("this line is not a requirement", hint, line.where)) from None
        wheel = re.search(r"(?:/|egg=|^)(\w+)(?:-\d[^/]*\.whl|$)", line.text)
        _refuse_if_essential(wheel[1] if wheel else "", line.where)
        return None
    if found.url and holds(found, None):
        _refuse_if_essential(found.name, line.where)
    return None if found.url else found


def _refuse_if_essential(name: str, where: str) -> None:
    if canonicalize_name(name) in _ESSENTIAL:
        hint = "Install the project, and name its interpreter with python:PATH."
        raise BadInput(Problem(f"{name} does not come from a package index", hint, where))


def _from_a_lock(text: str, where: str) -> Listed:
    try:
        lock = tomllib.loads(text)
        entries = lock.get("package") or lock.get("packages") or ()
        counts = Counter(entry["name"] for entry in entries)
        found = [_pin(entry, counts[entry["name"]] > 1, where) for entry in entries]
        pythons = lock.get("requires-python") or lock.get("metadata", {}).get("python-versions")
    except tomllib.TOMLDecodeError as error:
        raise BadInput(Problem(f"this is not valid TOML: {error}", where=where)) from None
    except (KeyError, TypeError, AttributeError, InvalidRequirement, RecursionError):
        raise BadInput(Problem("this is not a lock of uv, Poetry or pip", where=where)) from None
    if not entries:
        hint = "Name the project's uv.lock, poetry.lock, pylock.toml or requirements.txt."
        raise BadInput(Problem("this file locks no packages", hint, where))
    return Listed([pin for pin in found if pin], _pythons(str(pythons or "")))


def _pin(entry: Mapping[str, Any], has_rivals: bool, where: str) -> Requirement | None:
    """A marker matters only where it chooses among several versions of a package."""
    source = entry.get("source", {})
    if "version" not in entry or _NOT_FROM_AN_INDEX & {*entry, *source, source.get("type")}:
        _refuse_if_essential(entry["name"], where)
        return None
    markers = entry.get("resolution-markers") or entry.get("markers") or entry.get("marker") or []
    markers = list(markers.values()) if isinstance(markers, dict) else markers
    either = " or ".join(f"({m})" for m in ([markers] if isinstance(markers, str) else markers))
    marker = f" ; {either}" if has_rivals and either else ""
    return Requirement(f"{entry['name']}=={entry['version']}{marker}")


def _pythons(text: str) -> SpecifierSet:
    """Poetry has a syntax of its own: `^3.10`, `~3.10` and `3.10.*`."""
    text = re.sub(r"^~(\d\.\d+).*", r"==\1.*", text).replace("^", ">=")
    try:
        return SpecifierSet(f"=={text}" if text[:1].isdigit() else text)
    except InvalidSpecifier:
        return SpecifierSet()  # the pins themselves still decide
