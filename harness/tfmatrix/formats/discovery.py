"""Find SavedModels as people keep them, and say what a thing is when it is not one."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from tfmatrix.config import assets
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import own_names, shown
from tfmatrix.formats.archives import ARCHIVES, unpack
from tfmatrix.formats.protos import FILES, model_file, read_model

_PARTS = (*FILES, "keras_metadata.pb", "fingerprint.pb", "tfhub_module.pb")
_LFS = b"version https://git-lfs"
_EXPORT = "Load it with Keras and call `model.export(FOLDER)`, then check that folder."
_CHECKPOINT = "Restore it into the model's code, and write that with `tf.saved_model.save`."
_OTHER_FILES = {
    (".keras",): ("a Keras archive", _EXPORT),
    (".h5", ".hdf5"): ("a Keras HDF5 file", _EXPORT),
    (".index", ".ckpt", ".meta"): ("a checkpoint, which has weights but no signature", _CHECKPOINT),
    (".tflite", ".lite"): (
        "a TensorFlow Lite model",
        "Check the SavedModel that it was converted from.",
    ),
    (".pb", ".pbtxt"): ("a lone graph", "A SavedModel is a folder that has a saved_model.pb."),
}


@dataclass(frozen=True)
class Model:
    """A SavedModel that was found, under the name that reports give it."""

    name: str
    folder: Path
    #: What to type to find it again.
    source: Path


@dataclass
class Found:
    """The models that a search found, and the files that it had to pass over."""

    models: list[Model] = field(default_factory=list)
    #: What looks like a model among them, but cannot be checked.
    passed_over: list[Problem] = field(default_factory=list)


def find_models(paths: Iterable[Path], scratch: Path) -> Found:
    """Find the models in these paths, unpacking archives below `scratch`."""
    found = Found()
    problems: list[Problem] = []
    for path in dict.fromkeys(Path(os.path.abspath(path)) for path in paths):
        try:
            _find(path, scratch, found)
        except BadInput as error:
            problems += error.problems
    models = list({model.folder: model for model in found.models}.values())
    for model in models:
        try:
            _check_files(model)
        except BadInput as error:
            problems += error.problems
    if problems:
        raise BadInput(*problems)
    # What was passed over in one path may have been named as another.
    named = {shown(model.source) for model in models}
    found.passed_over = [p for p in dict.fromkeys(found.passed_over) if p.where not in named]
    names = Counter(model.name for model in models)
    found.models = [
        model if names[model.name] == 1 else replace(model, name=_long_name(model))
        for model in models
    ]
    return found


def find_model(path: Path, scratch: Path) -> Model:
    first, *others = find_models([path], scratch).models
    if others:
        hint = f"Name one of them, such as {first.name}."
        raise BadInput(Problem(f"there are {len(others) + 1} models here", hint, shown(path)))
    return first


def _long_name(model: Model) -> str:
    place = os.path.relpath(model.source)
    return place if model.source == model.folder else f"{place}:{model.name}"


def _find(path: Path, scratch: Path, found: Found) -> None:
    if not path.exists():
        raise BadInput(Problem("no such file or folder", where=shown(path)))
    if path.name in FILES:
        path = path.parent
    root = path
    if path.is_file():
        if not path.name.lower().endswith(ARCHIVES):
            raise BadInput(
                _other(path, shown(path)) or Problem("not a SavedModel", where=shown(path))
            )
        _refuse_pointer(path, shown(path))
        root = unpack(path, scratch)
    # A bare number is one of TF Serving's versions, and says nothing without its model's name.
    own = f"{path.parent.name}/{path.name}" if path.name.isdigit() else path.name
    before = len(found.models)
    others: list[Problem] = []
    for folder, files in _walk(root):
        inside = folder.relative_to(root).as_posix()
        where = shown(path / inside)
        if isinstance(files, OSError):
            others.append(Problem(f"this folder cannot be read: {files.strerror}", where=where))
            continue
        hidden = any(part.startswith(".") for part in folder.relative_to(root).parts)
        if model_file(folder) and hidden:
            others.append(
                Problem("this model is in a hidden folder", "Name it to check it.", where)
            )
        elif model_file(folder):
            bare = inside == "." or inside.isdigit() or root != path
            name = f"{own}/{inside}".removesuffix("/.") if bare else inside
            found.models.append(Model(name, folder, folder if root == path else path))
        elif _lost_its_graph(folder, files):
            hint = "Copy or export the model again."
            others.append(
                Problem("this looks like a SavedModel, but it has no saved_model.pb", hint, where)
            )
        if not hidden:
            others += _others(folder, files, path / inside)
    if len(found.models) == before:
        nothing = Problem(
            "no SavedModel here", "It is a folder with a saved_model.pb.", shown(path)
        )
        raise BadInput(*others[:5] or [nothing])
    found.passed_over += others


def _walk(root: Path) -> Iterator[tuple[Path, list[str] | OSError]]:
    """Each folder that could hold a model, with its files or the reason that it cannot be read."""
    visited, queue = set(), [root]
    while queue:
        folder = queue.pop()
        if (real := os.path.realpath(folder)) in visited:
            continue
        visited.add(real)
        try:
            names = set(os.listdir(folder))
            names -= {
                ".git",
                "__MACOSX",
                *(own_names(str(folder), names) if folder != root else ()),
            }
            folders = {name for name in names if (folder / name).is_dir()}
            if model_file(folder) or _lost_its_graph(folder, names):
                names -= {"variables", "assets", "debug"}
        except OSError as error:
            yield folder, error
            continue
        yield folder, sorted(names - folders)
        queue += [folder / name for name in sorted(names & folders, reverse=True)]


def _lost_its_graph(folder: Path, names: Collection[str]) -> bool:
    """It has a SavedModel's other parts, or it is an empty one among TF Serving's versions."""
    parts = {*FILES, "keras_metadata.pb", "fingerprint.pb"} & set(names)
    if parts or os.path.exists(folder / "variables" / "variables.index"):
        return True
    versions = (other for other in folder.parent.iterdir() if other.name.isdigit())
    return folder.name.isdigit() and any(os.path.exists(other / FILES[0]) for other in versions)


def _others(folder: Path, files: Iterable[str], place: Path) -> Iterator[Problem]:
    """The files that look like models of another kind. A checkpoint's files count once."""
    seen = set()
    for name in files:
        if name in _PARTS or name.startswith("."):
            continue
        file, stem = folder / name, re.sub(r"\.(index|meta|data-\d+-of-\d+)$", "", name)
        if not os.path.exists(file):
            yield Problem("this link leads nowhere, and may be a model", where=shown(place / name))
        elif stem not in seen and (problem := _other(file, shown(place / name))):
            seen.add(stem)
            yield problem


def _other(file: Path, where: str) -> Problem | None:
    name = re.sub(r"\.data-\d+-of-\d+$", ".index", file.name.lower())
    if name.endswith(ARCHIVES):
        return Problem(
            "an archive inside a folder is not opened", "Name the archive itself.", where
        )
    if name.endswith(".pbtxt") and os.access(file, os.R_OK):
        with file.open("rb") as text:
            if not re.search(rb"\b(node|meta_graphs)\b", text.read(1 << 16)):
                return None  # such as a label map, or a server's settings
    for endings, (what, hint) in _OTHER_FILES.items():
        if name.endswith(endings):
            return Problem(f"this is {what}, not a SavedModel", hint, where)
    return None


def _refuse_pointer(file: Path, where: str) -> None:
    with file.open("rb") as raw:
        if raw.read(len(_LFS)) == _LFS:
            cause = f"{file.name} is a Git LFS pointer, not the file itself"
            raise BadInput(Problem(cause, "Run `git lfs pull` in its repository.", where))


def _check_files(model: Model) -> None:
    where = shown(model.folder) if model.source == model.folder else model.name
    if cause := assets.stray_asset(model.folder):
        raise BadInput(Problem(cause, assets.HINT, where))
    for pattern in ("saved_model.*", "variables/*", "assets/*"):
        for file in filter(os.path.isfile, sorted(model.folder.glob(pattern))):
            _refuse_pointer(file, where)
    read_model(model.folder, name=where)


def refuse_inside(out: Path, models: Iterable[Model]) -> None:
    for model in models:
        if out.resolve().is_relative_to(model.folder.resolve()):
            cause = f"this lies inside the model {model.name}, which we never write to"
            raise BadInput(Problem(cause, "Name another folder with --out.", shown(out)))
