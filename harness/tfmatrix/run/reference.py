"""Choose the one release whose answers an existing model is held to in every column.

If each release were its own reference, two that disagree would both pass.
"""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tfmatrix.errors import BadInput
from tfmatrix.model.case import Case, Variant
from tfmatrix.model.project import Device
from tfmatrix.model.release import Release
from tfmatrix.model.versions import branch
from tfmatrix.worker.formats import SAVED_MODEL


class Reference:
    """Reads a case's existing model, once and only if its choice depends on it."""

    def __init__(self, case: Case) -> None:
        self._case = case

    def choose(self, variant: Variant, device: Device, among: Sequence[Release]) -> list[Release]:
        """The oldest release that is promised to load the model. Empty if none is needed."""
        needs = self._case.requires
        if not isinstance(self._case.model, Path) or len(among) < 2 or self._states_all(variant):
            return []
        limits = (needs.tf, needs.writer, variant.tf, device.tf)
        able = sorted(r for r in among if all(r.version in limit for limit in limits))
        from tfmatrix.formats.protos import writer_of

        writer = writer_of(self._model) if self._model else None
        promised = [r for r in able if writer is None or branch(r.version) >= branch(writer)]
        return promised[:1] or able[-1:]

    @functools.cached_property
    def _model(self) -> Any:
        from tfmatrix.formats import guard, protos

        assert isinstance(self._case.model, Path)
        try:
            if self._case.format != SAVED_MODEL:
                return None
            return guard.run(self._case.id, functools.partial(protos.read_model, self._case.model))
        except (BadInput, OSError):
            return None  # the cell will report it

    def _states_all(self, variant: Variant) -> bool:
        tags = self._case.tags
        outputs = {
            key
            for graph in (self._model.meta_graphs if self._model else ())
            if tags is None or set(tags) == set(graph.meta_info_def.tags)
            if variant.signature in graph.signature_def
            for key in graph.signature_def[variant.signature].outputs
            if not (key in variant.outputs and variant.outputs[key].ignore)
        }
        return bool(outputs) and all(outputs <= set(call.outputs or ()) for call in variant.calls)
