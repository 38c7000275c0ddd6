"""The job of `inspect`."""

import tempfile
from pathlib import Path
from typing import Any

from tfmatrix.errors import BadInput
from tfmatrix.formats.discovery import find_models
from tfmatrix.formats.inspecting import inspect_model
from tfmatrix.results.inspection import Inspections, PassedOver
from tfmatrix.worker.formats import SAVED_MODEL


def inspect(path: Path) -> Inspections:
    with tempfile.TemporaryDirectory() as scratch:
        found = find_models([path], Path(scratch))
    if not found.models:
        raise BadInput(*found.passed_over)
    others = (PassedOver(file=file.where, message=file.cause) for file in found.passed_over)
    return Inspections(models=tuple(map(inspect_model, found.models)), passed_over=tuple(others))


def as_json(found: Inspections) -> dict[str, Any]:
    """A path's only model, or its only SavedModel, has its keys at the top too."""
    saved = [model for model in found.models if model.kind == SAVED_MODEL.name] or found.models
    alone = saved[0].model_dump(mode="json") if len(saved) == 1 else {}
    return alone | found.model_dump(mode="json")
