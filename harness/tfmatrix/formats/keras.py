"""Read the outline of a `.keras` or `.h5` file."""

import re
from pathlib import Path

from tfmatrix.formats import protos
from tfmatrix.formats.archives import UNREADABLE
from tfmatrix.formats.outline import USUAL_WRITER, NeedsCode, Outline, Unreadable
from tfmatrix.worker.formats import MAIN_SIGNATURE, entry_points, keras_config
from tfmatrix.worker.graph import Graph
from tfmatrix.worker.messages import Signature, TensorSpec

#: From each Keras on, the first TensorFlow branch whose newest patch has at least that Keras.
#: From 2.5 on, Keras 2 has TensorFlow's own numbers.
_CAME_WITH = {(2, 2): "1.15", (2, 3): "2.2", (2, 4): "2.4", (3, 0): "2.16", (3, 5): "2.17"}
_CAME_WITH |= {(3, 7): "2.18", (3, 10): "2.19", (3, 12): "2.21", (3, 14): "2.22"}


def read(file: Path, _: str) -> Outline:
    try:
        found = keras_config.read(str(file))
        ends = keras_config.ends_of(found.config) if found.config else None
    except (*UNREADABLE, OSError, KeyError, TypeError, AttributeError, ValueError):
        raise Unreadable("this is cut short, or is not a Keras model", "Copy it again.") from None
    if found.config is None:
        raise NeedsCode("an HDF5 file that describes no model, as `save_weights` writes")
    meta, version = protos.new("MetaGraphDef"), version_of(found)
    if ends:
        outputs = dict.fromkeys(ends.outputs, TensorSpec())
        entry_points.add_bare_signatures(meta, {MAIN_SIGNATURE: Signature(ends.inputs, outputs)})
    return Outline(
        [Graph(meta)],
        likely_writer=_likely_writer(version),
        loads_in_keras=True,
        has_keras_2=version < (3, 0),
        id_limits=ends.id_limits if ends else {},
        keras=found,
    )


def version_of(found: keras_config.KerasFile) -> tuple[int, int]:
    numbers = re.match(r"(\d{1,3})\.(\d{1,3})", str(found.keras_version))
    return (int(numbers[1]), int(numbers[2])) if numbers else (0, 0)


def _likely_writer(keras: tuple[int, int]) -> str:
    if (2, 5) <= keras < (3, 0):
        return f"2.{keras[1]}"
    earlier = [branch for first, branch in _CAME_WITH.items() if first <= keras]
    return earlier[-1] if earlier else USUAL_WRITER
