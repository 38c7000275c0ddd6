"""Keep an existing model's links from carrying this machine's files into a worker and its logs."""

import os
from pathlib import Path

HINT = "If that is meant, copy the model with `cp -rL`, and name the copy."


def stray_asset(model: Path) -> str | None:
    """What is wrong with the first asset that is a link out of the model, if any is."""
    # Hub caches and build tools link every file to a store nearby, which is then the model's own.
    places = [model.resolve(), *(file.resolve().parent for file in model.glob("saved_model.pb*"))]
    home = Path(os.path.commonpath(places))
    for top in sorted(model.glob("assets*")):
        for path in (top, *sorted(top.rglob("*"))):
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(home):
                return f"the asset '{path.relative_to(model)}' is a link out of the model's folder"
    return None
