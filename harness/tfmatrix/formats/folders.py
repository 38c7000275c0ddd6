"""Walk a tree for models, and tell what a folder is from the names in it."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from tfmatrix.files import own_names
from tfmatrix.formats.protos import FILES, model_file

_PARTS = (*FILES, "keras_metadata.pb", "fingerprint.pb", "tfhub_module.pb")
#: Orbax's layouts have one of these, and Keras 3 looks for the last three.
_ORBAX = {
    *("_CHECKPOINT_METADATA", "_METADATA", "manifest.ocdbt"),
    *("orbax.checkpoint", "pytree.orbax-checkpoint", "checkpoint_metadata"),
}


def walk(root: Path) -> Iterator[tuple[Path, list[str] | OSError]]:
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
            if model_file(folder) or lost_its_graph(folder, names):
                names -= {"variables", "assets", "debug"}
        except OSError as error:
            yield folder, error
            continue
        yield folder, sorted(names - folders)
        queue += [folder / name for name in sorted(names & folders, reverse=True)]


def lost_its_graph(folder: Path, names: Collection[str]) -> bool:
    """It has a SavedModel's other parts, or it is an empty one among TF Serving's versions."""
    parts = {*FILES, "keras_metadata.pb", "fingerprint.pb"} & set(names)
    if parts or os.path.exists(folder / "variables" / "variables.index"):
        return True
    versions = (other for other in folder.parent.iterdir() if other.name.isdigit())
    return folder.name.isdigit() and any(os.path.exists(other / FILES[0]) for other in versions)


def candidates(files: Iterable[str], in_a_keras_folder: bool) -> Iterator[str]:
    """The files that could be models of their own. A checkpoint's files count once."""
    if in_a_keras_folder:
        files = (name for name in files if not re.match(r"model(_\d+)?\.weights", name))
    stems = {re.sub(r"\.(index|meta|data-\d+-of-\d+)$", ".index", name): name for name in files}
    return (name for name in stems.values() if name not in _PARTS)


def is_orbax_checkpoint(folder: Path) -> bool:
    return not _ORBAX.isdisjoint(os.listdir(folder))
