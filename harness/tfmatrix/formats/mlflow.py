"""Read what an MLflow folder says of the model inside it: its pins and its custom objects."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import Specifier
from packaging.utils import canonicalize_name
from packaging.version import Version

from tfmatrix.config.document import TooLarge, read_document
from tfmatrix.config.fields import as_list, as_text
from tfmatrix.errors import BadInput
from tfmatrix.formats import protos
from tfmatrix.formats.requirements import TENSORFLOW, Line, holds, pip_lines, requirements_in
from tfmatrix.model.case import Source
from tfmatrix.model.versions import branch_name
from tfmatrix.worker.formats import PICKLES, PICKLES_CODE

MANIFEST = "MLmodel"
#: MLflow restores a model's custom objects from these, and imports from this folder.
_PICKLES, _CODE = ("global_custom_objects.cloudpickle", "custom_objects.cloudpickle"), "code"
_CONDA = re.compile(r"(?:\S+::)?([\w.-]+)\s*(==|=|\s)\s*(\d[\w.]*?)(\.?\*)?(?:[=\s]\S+)?")


class Pins(NamedTuple):
    """The releases with which MLflow would serve a model."""

    #: A version, or a branch such as 2.15.
    tf: str | None
    keras: str | None
    python: str | None = None


def read_pins(folder: Path) -> Pins:
    """For each package, requirements.txt counts before conda.yaml."""
    conda = requirements_in(_conda_lines(folder))
    files = requirements_in(pip_lines([Line("-r requirements.txt")], folder, set())), conda
    python = _python(folder, conda)

    def specifiers(names: Sequence[str]) -> Iterator[list[Specifier]]:
        for listed in files:
            named = [one for one in listed if canonicalize_name(one.name) in names]
            # With none for this system, the pin for another still tells what its owner runs.
            wanted = [
                one for one in named if holds(one, python.public if python else None)
            ] or named
            yield [s for one in wanted for s in sorted(one.specifier, key=str)]

    tf = (_exact(found) or _branch(found) for found in specifiers(TENSORFLOW))
    keras = map(_exact, specifiers(["keras"]))
    minor = branch_name(python) if python else None
    return Pins(next(filter(None, tf), None), next(filter(None, keras), None), minor)


def pickles_for(model: Path, folder: Path) -> dict[str, Source]:
    """The files that restore a model's custom objects, by their roles. None of them is opened."""
    files = tuple(file for name in _PICKLES if _is_inside(file := model.with_name(name), folder))
    code = {PICKLES_CODE: (folder / _CODE, None)} if _is_inside(folder / _CODE, folder) else {}
    return {PICKLES: (model.parent, files), **code} if files else {}


def _is_inside(path: Path, folder: Path) -> bool:
    return path.exists() and path.resolve().is_relative_to(folder.resolve())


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


def _python(folder: Path, conda: Iterable[Requirement]) -> Version | None:
    stated = _texts([_yaml(folder / "python_env.yaml").get("python", "")])
    stated += [s.version for one in conda if one.name == "python" for s in one.specifier]
    return next(filter(None, (protos.version_of(text.removesuffix(".*")) for text in stated)), None)


def _conda_lines(folder: Path) -> Iterator[Line]:
    """pip's packages come first, since they are installed over conda's."""
    listed = as_list(_yaml(folder / "conda.yaml").get("dependencies", []))
    for section in (item for item in listed if isinstance(item, dict)):
        yield from pip_lines(map(Line, _texts(as_list(section.get("pip", [])))), folder, set())
    for text in _texts(listed):
        if found := _CONDA.fullmatch(text):
            name, operator, version, star = found.groups()
            # To conda, `=2.15` is the whole branch.
            is_prefix = star or (operator != "==" and version.count(".") < 2)
            yield Line(f"{name}=={version}{'.*' if is_prefix else ''}")
        else:
            yield Line(text.rpartition("::")[2])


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
