"""Read the releases that an MLflow folder pins for the model inside it."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import Specifier
from packaging.utils import canonicalize_name
from packaging.version import Version

from tfmatrix.config.document import TooLarge, encoding_of, read_document
from tfmatrix.config.fields import as_list, as_text
from tfmatrix.errors import BadInput
from tfmatrix.formats import protos
from tfmatrix.model.versions import branch_name
from tfmatrix.worker.formats import limits

MANIFEST = "MLmodel"
MAX_REQUIREMENTS_BYTES = 4 << 20
MAX_INCLUDED = 100
_TENSORFLOW = (
    "tensorflow",
    *(f"tensorflow-{build}" for build in ("cpu", "gpu", "macos", "intel", "aarch64", "cpu-aws")),
)
#: Markers are evaluated for the system that models are checked on, whatever the host is.
_LINUX = {
    "os_name": "posix",
    "sys_platform": "linux",
    "platform_system": "Linux",
    "platform_machine": "x86_64",
}
_INCLUDE = re.compile(r"(?:-[rc]|--requirement|--constraint)[\s=]*(.+)")
_CONDA = re.compile(r"(?:\S+::)?([\w.-]+)\s*(==|=|\s)\s*(\d[\w.]*?)(\.?\*)?(?:[=\s]\S+)?")


class Pins(NamedTuple):
    """The releases with which MLflow would serve a model."""

    #: A version, or a branch such as 2.15.
    tf: str | None
    keras: str | None


def read_pins(folder: Path) -> Pins:
    """For each package, requirements.txt counts before conda.yaml."""
    conda = _requirements(_conda_lines(folder))
    files = _requirements(_pip_lines(["-r requirements.txt"], folder, set())), conda
    system = _LINUX | _python(folder, conda)

    def specifiers(names: Sequence[str]) -> Iterator[list[Specifier]]:
        for listed in files:
            named = [one for one in listed if canonicalize_name(one.name) in names]
            # With none for this system, the pin for another still tells what its owner runs.
            wanted = [one for one in named if _holds(one, system)] or named
            yield [s for one in wanted for s in sorted(one.specifier, key=str)]

    tf = (_exact(found) or _branch(found) for found in specifiers(_TENSORFLOW))
    keras = map(_exact, specifiers(["keras"]))
    return Pins(next(filter(None, tf), None), next(filter(None, keras), None))


def _exact(specifiers: Iterable[Specifier]) -> str | None:
    for one in (one for one in specifiers if one.operator in ("==", "===")):
        version = protos.version_of(one.version.removesuffix(".*"))
        if version and (len(version.release) > 2 or not one.version.endswith("*")):
            suffix = version.public.removeprefix(version.base_version)
            return f"{version.major}.{version.minor}.{version.micro}{suffix}"
    return None


def _branch(specifiers: Sequence[Specifier]) -> str | None:
    """The branch of a lower bound, if an upper bound shuts out the next one."""
    upper = [one for one in specifiers if one.operator in ("==", "~=", "<", "<=")]
    for one in (one for one in specifiers if one.operator in ("==", "~=", ">=", ">")):
        low = Version(one.version.removesuffix(".*"))
        if not all(bound.contains(f"{low.major}.{low.minor + 1}.0") for bound in upper):
            return branch_name(low)
    return None


def _holds(requirement: Requirement, system: dict[str, str]) -> bool:
    try:
        return requirement.marker is None or requirement.marker.evaluate(system)
    except (KeyError, ValueError):  # pip could not evaluate it either
        return False


def _python(folder: Path, conda: Iterable[Requirement]) -> dict[str, str]:
    """The model's own Python, as markers name it."""
    stated = _texts([_yaml(folder / "python_env.yaml").get("python", "")])
    stated += [s.version for one in conda if one.name == "python" for s in one.specifier]
    for version in filter(None, (protos.version_of(text.removesuffix(".*")) for text in stated)):
        return {"python_version": branch_name(version), "python_full_version": version.public}
    return {}


def _requirements(lines: Iterable[str]) -> list[Requirement]:
    """Other lines are pip's options, paths and addresses."""
    found = []
    for line in lines:
        with contextlib.suppress(InvalidRequirement, RecursionError):
            found.append(Requirement(line))
    return found


def _pip_lines(lines: Iterable[str], folder: Path, visited: set[Path]) -> Iterator[str]:
    """The lines without their comments and hashes, and those of the files that they include."""
    for line in (re.sub(r"(^|\s)#.*", "", line).strip() for line in lines):
        if not (include := _INCLUDE.fullmatch(line)):
            yield re.sub(r"\s--.*", "", line)
            continue
        with contextlib.suppress(OSError, ValueError):
            file = folder / include[1]
            if file.is_file() and file.resolve() not in visited:
                visited.add(file.resolve())
                limits.check_count("requirements files", len(visited), MAX_INCLUDED)
                limits.check_bytes(f"its {file.name}", file.stat().st_size, MAX_REQUIREMENTS_BYTES)
                raw = file.read_bytes()
                text = raw.decode(encoding_of(raw), "replace").removeprefix("\ufeff")
                joined = re.sub(r"(?m)^([^#\n]*)\\\r?\n", r"\1", text)
                yield from _pip_lines(joined.splitlines(), file.parent, visited)


def _conda_lines(folder: Path) -> Iterator[str]:
    """pip's packages come first, since they are installed over conda's."""
    listed = as_list(_yaml(folder / "conda.yaml").get("dependencies", []))
    for section in (item for item in listed if isinstance(item, dict)):
        yield from _pip_lines(_texts(as_list(section.get("pip", []))), folder, set())
    for text in _texts(listed):
        if found := _CONDA.fullmatch(text):
            name, operator, version, star = found.groups()
            # To conda, `=2.15` is the whole branch.
            is_prefix = star or (operator != "==" and version.count(".") < 2)
            yield f"{name}=={version}{'.*' if is_prefix else ''}"
        else:
            yield text.rpartition("::")[2]


def _yaml(file: Path) -> dict[str, Any]:
    try:
        data = read_document(file).data if file.is_file() else None
    except TooLarge:
        raise  # it may be sound, and pin the baseline
    except BadInput:
        return {}
    return data if isinstance(data, dict) else {}


def _texts(items: Iterable[Any]) -> list[str]:
    return [as_text(item) for item in items if not isinstance(item, dict | list)]
