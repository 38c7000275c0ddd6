"""Read what an MLflow folder says of the model inside it."""

import re
from pathlib import Path

from tfmatrix.formats import protos

MANIFEST = "MLmodel"
_PIN = re.compile(r"^[\s-]*tensorflow(?:[-_](?:cpu|gpu|macos))?==([\w.]+)", re.MULTILINE)


def pinned_release(folder: Path) -> str | None:
    """The TensorFlow with which MLflow would serve it."""
    for file in filter(Path.is_file, (folder / "requirements.txt", folder / "conda.yaml")):
        found = _PIN.search(file.read_text("utf-8-sig", "replace"))
        if found and protos.version_of(found[1]):
            return found[1]
    return None
