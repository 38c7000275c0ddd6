"""The job of `init`."""

import contextlib
import os
import tempfile
from pathlib import Path

from tfmatrix.config.schemas import schemas
from tfmatrix.config.starter import FILES, gate_file
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown, write_atomically
from tfmatrix.formats.discovery import FoundModels, NoModel, find_models


def init(folder: Path) -> tuple[list[Path], FoundModels]:
    """Write a gate for the models in a folder, or else a first case. Returns the files written."""
    found = FoundModels()
    with tempfile.TemporaryDirectory() as scratch, contextlib.suppress(NoModel):
        found = find_models([folder], Path(scratch)) if folder.is_dir() else found
    paths, branches = {}, {}
    for model in found.models:
        name, outline = model.name, model.outline
        paths[name] = Path(os.path.relpath(model.source, folder)).as_posix()
        if not (outline.written_by or outline.pinned_tf or outline.pinned_keras):
            branches[name] = outline.likely_writer
    files = {"matrix.yaml": gate_file(paths, branches)} if paths else dict(FILES)
    files |= {f"schemas/{name}": text for name, text in schemas().items()}
    taken = [name for name in (*files, "matrix.yml") if os.path.lexists(folder / name)]
    if taken:
        raise BadInput(*(Problem("this exists already", where=shown(folder / n)) for n in taken))
    for name, text in files.items():
        write_atomically(folder / name, text)
    return [folder / name for name in files], found
