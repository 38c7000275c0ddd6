"""Find models as people keep them, and say what a thing is when it is not one."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from tfmatrix.config import assets
from tfmatrix.config.model_files import format_by_content, format_of
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown
from tfmatrix.formats import folders, guard, mlflow
from tfmatrix.formats.archives import ARCHIVES, unpack
from tfmatrix.formats.outline import NeedsCode, NotAModel, Outline, Unreadable, Unusable
from tfmatrix.formats.protos import FILES, model_file
from tfmatrix.formats.reading import read_outline, refuse_pointer
from tfmatrix.worker.formats import (
    CHECKPOINT,
    KERAS,
    KERAS_MEMBERS,
    SAVED_MODEL,
    WEIGHTS,
    Format,
    is_keras_folder,
)


class NoModel(BadInput):
    """A path holds nothing that can be checked."""


@dataclass(frozen=True)
class Model:
    """A model that was found, under the name that reports give it."""

    name: str
    #: A SavedModel's folder, or else the model's main file.
    path: Path
    #: What to type to find it again.
    source: Path
    format: Format
    outline: Outline = field(compare=False)


@dataclass
class FoundModels:
    """The models that a search found, and the files that it had to pass over."""

    models: list[Model] = field(default_factory=list)
    #: What looks like a model among them, but cannot be checked.
    passed_over: list[Problem] = field(default_factory=list)


def find_models(paths: Iterable[Path], scratch: Path, weights: bool = False) -> FoundModels:
    """Find the models in these paths, unpacking archives below `scratch`.

    With `weights`, a file that holds only weights counts as a model.
    """
    found = FoundModels()
    problems: list[Problem] = []
    damaged = False
    for path in dict.fromkeys(Path(os.path.abspath(path)) for path in paths):
        try:
            _find(path, scratch, found, weights)
        except BadInput as error:
            problems += error.problems
            damaged |= not isinstance(error, NoModel)
    models = list({model.path: model for model in found.models}.values())
    if problems:
        raise (BadInput if damaged else NoModel)(*problems)
    # What was passed over in one path may have been named as another.
    named = {shown(model.source) for model in models}
    found.passed_over = [p for p in dict.fromkeys(found.passed_over) if p.where not in named]
    names = Counter(model.name for model in models)
    found.models = [
        model if names[model.name] == 1 else replace(model, name=_long_name(model))
        for model in models
    ]
    return found


def find_saved_model(path: Path, scratch: Path) -> Model:
    found = [model for model in find_models([path], scratch).models if model.format == SAVED_MODEL]
    if len(found) > 1:
        hint = f"Name one of them, such as {found[0].name}."
        raise BadInput(Problem(f"there are {len(found)} models here", hint, shown(path)))
    if not found:
        raise BadInput(Problem("only a SavedModel can be rewritten", where=shown(path)))
    return found[0]


def _long_name(model: Model) -> str:
    place = os.path.relpath(model.source)
    return place if model.source == model.path else f"{place}:{model.name}"


def _find(path: Path, scratch: Path, found: FoundModels, weights: bool) -> None:
    if not path.exists() and os.path.exists(f"{path}.index"):  # a checkpoint goes by its prefix
        path = Path(f"{path}.index")
    if not path.exists():
        raise BadInput(Problem("no such file or folder", where=shown(path)))
    is_a_member = path.name in KERAS_MEMBERS and is_keras_folder(str(path.parent))
    is_a_part = is_a_member or path.name in (*FILES, mlflow.MANIFEST)
    search = _Search(path.parent if is_a_part else path, weights)
    if search.path.is_dir():
        search.folder(search.path)
    elif path.name.lower().endswith(ARCHIVES) and not _is_a_model_itself(path):
        try:
            refuse_pointer(path)
        except Unreadable as error:
            raise BadInput(Problem(error.args[0], error.args[1], shown(path))) from None
        search.folder(unpack(path, scratch))
    else:
        search.file(path, path.name, path)
    if search.damaged:
        raise BadInput(*search.damaged)
    if not (search.models or search.has_unusable):
        hint = "It takes SavedModels, Keras and TFLite files, frozen graphs and checkpoints."
        raise NoModel(*search.others[:5] or [Problem("no model here", hint, shown(path))])
    found.models += search.models
    found.passed_over += search.others


def _is_a_model_itself(file: Path) -> bool:
    """Whether a file holds a model or its weights, whatever its name says."""
    try:
        kind = format_by_content(file) if file.is_file() else None
        return bool(kind and read_outline(file, kind, ""))
    except (Unreadable, OSError) as error:
        return isinstance(error, Unusable)


@dataclass
class _Search:
    """Gathers the models in one path that the user has named."""

    path: Path
    takes_weights: bool
    models: list[Model] = field(default_factory=list)
    #: What looks like a model but cannot be checked, and the SavedModels that cannot be read.
    others: list[Problem] = field(default_factory=list)
    damaged: list[Problem] = field(default_factory=list)
    has_unusable: bool = False

    def folder(self, root: Path) -> None:
        """`root` is the path itself, or the folder that it was unpacked into."""
        packages: list[Path] = []
        checkpoints: set[Path] = set()
        for folder, files in folders.walk(root):
            inside = folder.relative_to(root)
            where = shown(self.path / inside)
            hidden = any(part.startswith(".") for part in inside.parts)
            if isinstance(files, OSError):
                self._pass_over(f"this folder cannot be read: {files.strerror}", "", where)
                continue
            is_keras = is_keras_folder(str(folder))
            if hidden and (model_file(folder) or is_keras):
                self._pass_over("this model is in a hidden folder", "Name it to check it.", where)
            elif model_file(folder):
                self._saved_model(folder, self._name(inside, root), root)
            elif is_keras:
                self._keras_folder(folder, self._name(inside, root), root)
            elif folders.lost_its_graph(folder, files):
                cause = "this looks like a SavedModel, but it has no saved_model.pb"
                self._pass_over(cause, "Copy or export the model again.", where)
            elif not hidden and folders.is_orbax_checkpoint(folder):
                if checkpoints.isdisjoint(folder.parents):  # its parts have the same marks
                    self._orbax(where)
                checkpoints.add(folder)
            for name in () if hidden else folders.candidates(files, is_keras):
                bare = (inside / name).as_posix()
                named = bare if root == self.path else f"{self.path.name}/{bare}"
                self.file(folder / name, named, self.path / inside / name)
            packages += [folder] if mlflow.MANIFEST in files and not hidden else []
        for folder in packages:
            self._mlflow(folder, root)

    def file(self, file: Path, name: str, place: Path) -> None:
        """`place` is where the user would look for it."""
        where = shown(place)
        try:
            if model := self._read(file, name, place):
                self.models.append(model)
        except Unreadable as error:
            self.has_unusable |= isinstance(error, Unusable)
            self._pass_over(*error.args, where)
        except OSError as error:
            self._pass_over(f"this file cannot be read: {error.strerror}", "", where)

    def _read(self, file: Path, name: str, place: Path) -> Model | None:
        """None for a file that gives no sign of being a model."""
        if shard := re.fullmatch(r"(.*)\.data-\d+-of-\d+", file.name):
            index = f"{shard[1]}.index"
            file = file.with_name(index) if file.with_name(index).exists() else file
        # A hidden file's name says nothing, since macOS leaves a `._` twin of each file.
        hidden = file.name.startswith(".") and place != self.path
        if not (hidden or os.path.exists(file)):
            raise Unreadable("this link leads nowhere, and may be a model", "")
        if not file.is_file() or (hidden and not _is_a_model_itself(file)):
            return None
        kind = CHECKPOINT if shard else format_of(file)
        if kind and not _is_other_text(file):
            with contextlib.suppress(NotAModel):
                own = os.path.splitext(name)[0] if kind == CHECKPOINT else name
                try:
                    outline = read_outline(file, kind, shown(place))
                except NeedsCode as error:
                    if not (self.takes_weights and error.restorable):
                        raise
                    kind, outline = WEIGHTS, read_outline(file, WEIGHTS, shown(place))
                source = file if file.parent == place.parent else self.path
                return Model(own, file, source, kind, outline)
        if file.name.lower().endswith(ARCHIVES):
            raise Unreadable("an archive inside a folder is not opened", "Name it itself.")
        if file.name.lower().endswith(".ckpt") and not os.path.exists(f"{file}.index"):
            raise Unreadable(*NeedsCode("a checkpoint in an old or foreign format").args)
        return None

    def _orbax(self, where: str) -> None:
        hint = "Restore it, and save the model as a .keras file or export it as a SavedModel."
        self.has_unusable = True
        self._pass_over(
            "this is an Orbax checkpoint, which cannot be checked as it is", hint, where
        )

    def _pass_over(self, *problem: str) -> None:
        self.others.append(Problem(*problem))

    def _name(self, inside: Path, root: Path) -> str:
        # A bare number is one of TF Serving's versions, and says nothing without its model's name.
        path, name = self.path, inside.as_posix()
        own = f"{path.parent.name}/{path.name}" if path.name.isdigit() else path.name
        bare = name == "." or name.isdigit() or root != path
        return f"{own}/{name}".removesuffix("/.") if bare else name

    def _saved_model(self, folder: Path, name: str, root: Path) -> None:
        source, where = (folder, shown(folder)) if root == self.path else (self.path, name)
        try:
            if cause := assets.stray_asset(folder):
                raise Unreadable(cause, assets.HINT)
            for pattern in ("saved_model.*", "variables/*", "assets/*"):
                for file in filter(os.path.isfile, sorted(folder.glob(pattern))):
                    refuse_pointer(file)
            outline = read_outline(folder, SAVED_MODEL, where)
            self.models.append(Model(name, folder, source, SAVED_MODEL, outline))
        except Unreadable as error:
            self.damaged.append(Problem(error.args[0], error.args[1], where))
        except BadInput as error:
            self.damaged += error.problems

    def _keras_folder(self, folder: Path, name: str, root: Path) -> None:
        source, where = (folder, shown(folder)) if root == self.path else (self.path, name)
        try:
            self.models.append(
                Model(name, folder, source, KERAS, read_outline(folder, KERAS, where))
            )
        except Unreadable as error:
            self.damaged.append(Problem(error.args[0], error.args[1], where))

    def _mlflow(self, folder: Path, root: Path) -> None:
        """The model in an MLflow folder goes by the folder's name, and takes its pins."""
        inside = folder.relative_to(root)
        where = shown(self.path / inside)
        pins = guard.run(where, lambda: mlflow.read_pins(folder))
        own = [i for i, model in enumerate(self.models) if model.path.is_relative_to(folder)]
        if not own and not any(other.where.startswith(where) for other in self.others):
            self._pass_over("this MLflow folder holds no TensorFlow or Keras model", "", where)
        for i in own:
            model = self.models[i]
            pickles = mlflow.pickles_for(model.path, folder)
            outline = replace(
                model.outline,
                pinned_tf=pins.tf,
                pinned_keras=pins.keras,
                pinned_python=pins.python,
                pickles=pickles,
                has_bytecode=model.outline.has_bytecode or bool(pickles),
            )
            self.models[i] = replace(
                model,
                name=self._name(inside, root) if len(own) == 1 else model.name,
                source=folder if root == self.path else self.path,
                outline=outline,
            )


def _is_other_text(file: Path) -> bool:
    """Whether a .pbtxt file is no graph, as a label map or a server's settings are not."""
    if not file.name.lower().endswith(".pbtxt") or format_by_content(file):
        return False
    with file.open("rb") as text:
        return not re.search(rb"\b(node|meta_graphs)\b", text.read(1 << 16))


def refuse_inside(out: Path, models: Iterable[Model]) -> None:
    for model in models:
        if out.resolve().is_relative_to(model.path.resolve()):
            cause = f"this lies inside the model {model.name}, which we never write to"
            raise BadInput(Problem(cause, "Name another folder.", shown(out)))
