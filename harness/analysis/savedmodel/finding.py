"""Find SavedModels as people keep them, and say what a thing is when it is not one."""

from __future__ import annotations

import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.analysis.savedmodel.protos import FILES, model_file, read_model
from harness.config import assets
from harness.errors import BadInput, Problem, is_disk_full
from harness.files import shown

MAX_ARCHIVE_BYTES = 64 << 30
MAX_ARCHIVE_FILES = 100_000
_ARCHIVES = (".tar.gz", ".tgz", ".tar", ".zip")
# Each decompressor, and each clash between two members' names, has an error of its own.
UNREADABLE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, KeyError, OSError, OverflowError, RuntimeError, ValueError),
)
_LFS = b"version https://git-lfs"
_EXPORT = "Load it with Keras and call `model.export(FOLDER)`, then check that folder."
_CHECKPOINT = "Restore it into the model's code, and write that with `tf.saved_model.save`."
_OTHER_FILES = {
    (".keras",): ("a Keras archive", _EXPORT),
    (".h5", ".hdf5"): ("a Keras HDF5 file", _EXPORT),
    (".index", ".ckpt", ".meta"): ("a checkpoint, which has weights but no signature", _CHECKPOINT),
    (".tflite",): ("a TensorFlow Lite model", "Check the SavedModel that it was converted from."),
    (".pb", ".pbtxt"): ("a lone graph", "A SavedModel is a folder that has a saved_model.pb."),
}


@dataclass(frozen=True)
class Model:
    name: str
    folder: Path
    #: What to type to find it again.
    source: Path


@dataclass
class Found:
    models: list[Model] = field(default_factory=list)
    #: Other models' files that lie among them.
    passed_over: list[Problem] = field(default_factory=list)


def find_models(paths: Iterable[Path], scratch: Path) -> Found:
    """Archives are unpacked below `scratch`. Raises with every problem at once."""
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
    if path.is_file() and not path.name.lower().endswith(_ARCHIVES):
        raise BadInput(_other(path, shown(path)) or Problem("not a SavedModel", where=shown(path)))
    root = _unpack(path, scratch) if path.is_file() else path
    # A bare number is one of TF Serving's versions, and says nothing without its model's name.
    own = f"{path.parent.name}/{path.name}" if path.name.isdigit() else path.name
    before = len(found.models)
    others: list[Problem] = []
    for folder, files in _walk(root):
        inside = folder.relative_to(root).as_posix()
        if model_file(folder):
            bare = inside == "." or inside.isdigit() or root != path
            name = f"{own}/{inside}".removesuffix("/.") if bare else inside
            found.models.append(Model(name, folder, folder if root == path else path))
        else:
            where = shown(path / inside)
            others += filter(None, (_other(folder / f, f"{where}/{f}") for f in files))
    if len(found.models) == before:
        nothing = Problem(
            "no SavedModel here", "It is a folder with a saved_model.pb.", shown(path)
        )
        raise BadInput(*others[:5] or [nothing])
    found.passed_over += others


def _walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    visited = set()
    for folder, folders, files in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        ended = real in visited or model_file(Path(folder))
        folders[:] = (
            [] if ended else sorted(n for n in folders if not n.startswith((".", "__MACOSX")))
        )
        if real not in visited:
            visited.add(real)
            yield Path(folder), sorted(files)


def _other(file: Path, where: str) -> Problem | None:
    name = file.name.lower()
    if name.endswith(_ARCHIVES):
        return Problem(
            "an archive inside a folder is not opened", "Name the archive itself.", where
        )
    for endings, (what, hint) in _OTHER_FILES.items():
        if name.endswith(endings) or (".data-0" in name and ".ckpt" in endings):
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


def _unpack(archive: Path, scratch: Path) -> Path:
    _refuse_pointer(archive, shown(archive))
    folder = Path(tempfile.mkdtemp(dir=scratch))
    size = count = 0

    def admit(name: str, length: int) -> Path:
        nonlocal size, count
        size, count = size + length, count + 1
        if size > MAX_ARCHIVE_BYTES or count > MAX_ARCHIVE_FILES:
            limits = f"{MAX_ARCHIVE_BYTES >> 30} GB or {MAX_ARCHIVE_FILES} files"
            raise BadInput(
                Problem(f"it holds over {limits}", "Unpack it yourself.", shown(archive))
            )
        target = (folder / name.replace("\\", "/")).resolve()
        if not target.is_relative_to(folder.resolve()):
            raise BadInput(Problem(f"'{name}' lies outside the archive", where=shown(archive)))
        return target

    try:
        if archive.name.lower().endswith(".zip"):
            with zipfile.ZipFile(archive) as zipped:
                targets = [admit(entry.filename, entry.file_size) for entry in zipped.infolist()]
                for entry, target in zip(zipped.infolist(), targets, strict=True):
                    if not entry.filename.endswith(("/", "\\")):
                        target.parent.mkdir(parents=True, exist_ok=True)
                        with zipped.open(entry) as source, target.open("wb") as copy:
                            shutil.copyfileobj(source, copy)
        else:
            with tarfile.open(archive) as tar:
                for member in tar:
                    admit(member.name, member.size)
                    tar.extract(member, folder, filter="data")
    except tarfile.FilterError as error:
        raise BadInput(
            Problem(f"it is not safe to unpack: {error.tarinfo.name}", where=shown(archive))
        ) from None
    except UNREADABLE as error:
        if is_disk_full(error):
            raise
        cause = f"this archive is cut short or cannot be read ({error})".splitlines()[0]
        raise BadInput(Problem(cause, "Download or pack it again.", shown(archive))) from None
    return folder


def refuse_inside(out: Path, models: Iterable[Model]) -> None:
    for model in models:
        if out.resolve().is_relative_to(model.folder.resolve()):
            cause = f"this lies inside the model {model.name}, which we never write to"
            raise BadInput(Problem(cause, "Name another folder with --out.", shown(out)))
