"""Find what in a Keras file some releases of Keras refuse, and what the tables do not cover."""

import re
from collections.abc import Iterator
from typing import Any

from tfmatrix.formats.keras import version_of
from tfmatrix.formats.keras_tables import KERAS_2, keras_tables
from tfmatrix.formats.packages import HUB, HUB_LAYER
from tfmatrix.formats.prediction import Obstacle, obstacle
from tfmatrix.worker.formats import H5
from tfmatrix.worker.formats.keras_config import KerasFile, objects_in

#: What Keras 2 makes of a TensorFlow op between two layers.
_OP_LAYERS = ("TFOpLambda", "SlicingOpLambda", "TensorFlowOpLayer")
#: Models, dtype policies, and Keras's marks for plain values.
_STRUCTURE = re.compile(r"Functional|Sequential|Model|\w*DTypePolicy|TensorShape|TypeSpec|__\w+__")
_OF_COMPILING = ("optimizers.", "losses.", "metrics.")
#: An archive holds Nadam's variables by their order, which this release has changed.
_REORDERS_NADAM = "3.10"
#: The loaders rename this before any layer sees it.
_RENAMED = "batch_input_shape"
#: An HDF5 file with one of these names as a loss or a metric needs Keras 2, or this Keras 3.
_SHORT_NAMES, _KNOWS_SHORT_NAMES = {"mse", "mae", "mape", "msle", "MSE", "MAE"}, "3.16"


def keras_blockers(file: KerasFile, is_archive: bool, file_name: str) -> Iterator[Obstacle]:
    known, is_keras_3 = keras_tables(), version_of(file) >= (3, 0)
    if not is_archive and not file_name.endswith(H5.suffixes):
        yield _blocker("HDF5 without the ending .h5", {KERAS_2})
    if is_keras_3:
        yield _blocker("Keras 3", known.everywhere - {KERAS_2})
    for found in objects_in(file.config):
        name = _name(found)
        is_old_graph = (
            name == "Functional" and is_archive and found.get("module") and not is_keras_3
        )
        if name in _OP_LAYERS or is_old_graph:
            yield _blocker(name, {KERAS_2})
        elif name == HUB_LAYER:
            yield _blocker(name, {KERAS_2})
            yield obstacle("keras", name, "package", set(), package=HUB.name)
        elif name in known.names:
            # What the file's own generation lacks is no news, and Keras 2 reads what it wrote.
            given = {KERAS_2} if is_keras_3 or KERAS_2 in known.taking(name) else set()
            for key in (None, *sorted(found["config"].keys() - {_RENAMED})):
                entry = f"{name}.{key}" if key else name
                places = known.taking(entry) | given if entry in known.names else known.everywhere
                if places != known.everywhere:
                    effect = "compile" if name.startswith(_OF_COMPILING) else "load"
                    yield _blocker(name, places, effect, key, own=not is_keras_3)
    yield from _compile_blockers(file, is_archive)


def unexamined(file: KerasFile) -> list[str]:
    """The classes that the tables do not cover. A Lambda's loading depends on its code."""
    names = {_name(found) for found in objects_in(file.config)} - {*_OP_LAYERS, HUB_LAYER}
    custom = (
        name for name in names - keras_tables().names.keys() if not _STRUCTURE.fullmatch(name)
    )
    return sorted({*custom, *names & {"Lambda"}})


def _name(found: dict[str, Any]) -> str:
    """A class of the user's goes by its whole name, since it may have that of one of Keras's."""
    name, module = str(found["class_name"]), str(found.get("module") or "keras")
    if module.startswith("keras.src.ops"):
        return f"ops.{name}"
    if space := re.match(r"(?:tf_)?keras\.(?:src\.)?(optimizers|losses|metrics)\b", module):
        return f"{space[1]}.{name}"
    is_keras = re.match(r"(tf_)?keras\b", module) or name == HUB_LAYER
    return name if is_keras else f"{module}.{name}"


def _compile_blockers(file: KerasFile, is_archive: bool) -> Iterator[Obstacle]:
    """What stops only the default way of loading, which restores the optimizer and the loss."""
    training, known = file.training or {}, keras_tables()
    if version_of(file) < (3, 0):
        for found in objects_in([training.get("optimizer"), training.get("optimizer_config")]):
            if "lr" in found["config"]:
                yield _blocker(found["class_name"], {KERAS_2}, "compile", "lr")
        for found in objects_in(training.get("loss")):
            if "fn" in found["config"] or found["config"].get("reduction") == "auto":
                yield _blocker(found["class_name"], {KERAS_2}, "compile", "reduction")
    elif any(one["class_name"] == "Nadam" for one in objects_in(training.get("optimizer"))):
        later, is_later = known.since(_REORDERS_NADAM), version_of(file) >= (3, 10)
        places = later if is_later else known.everywhere - later
        yield _blocker("the order of Nadam's variables", places, "compile", own=False)
    named = _texts([training.get("loss"), training.get("metrics")]) if not is_archive else ()
    for name in sorted(_SHORT_NAMES.intersection(named)):
        places = {KERAS_2} | known.since(_KNOWS_SHORT_NAMES)
        yield _blocker(f"the name '{name}'", places, "compile")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) or (isinstance(value, dict) and "class_name" not in value):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _blocker(
    name: str,
    places: set[int],
    effect: str = "load",
    attribute: str | None = None,
    own: bool = True,
) -> Obstacle:
    """`own` says that Keras 2, if it is among the places, can read the rest of the file too."""
    known = keras_tables()
    package = "tf_keras" if own and places == {KERAS_2} and effect == "load" else None
    minors = tuple(known.releases[place] for place in sorted(places) if own or place != KERAS_2)
    more = {"attribute": attribute, "package": package, "keras": minors}
    return obstacle("keras", name, effect, known.tensorflows(places), **more)
