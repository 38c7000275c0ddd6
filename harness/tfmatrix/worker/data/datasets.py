"""Read the calls into which the host has split a dataset, with images in the range that it asks."""

from __future__ import annotations

from typing import Iterator, Mapping, Sequence

from ..job import UnfitCall
from ..messages import Dataset, TensorSpec, range_text
from . import quantization
from .calls import Call, read_calls
from .tensors import Tensor, Value, make, parts_of


def calls_of(
    dataset: Dataset, folders: Mapping[str, str], specs: Mapping[str, TensorSpec]
) -> list[Call]:
    if dataset.unfit:
        raise UnfitCall(dataset.unfit)
    calls = read_calls(folders[dataset.role])
    for call in calls if dataset.pixels else ():
        assert dataset.pixels is not None
        call.inputs = _Pixels(call.inputs, specs, dataset.pixels)
        call.pixels = range_text(dataset.pixels)
    return calls


class _Pixels(Mapping[str, Value]):
    """Scales an image only when it is asked for, so that a dataset need not fit in memory."""

    def __init__(
        self, stored: Mapping[str, Value], specs: Mapping[str, TensorSpec], ends: Sequence[float]
    ) -> None:
        self._stored, self._specs, self._ends = stored, specs, ends

    def __getitem__(self, key: str) -> Value:
        (low, high), spec = self._ends, self._specs[key]
        values = parts_of(self._stored[key])[0].array * float(high - low) / 255 + low
        if spec.scale:
            return Tensor(spec.dtype, quantization.quantize(values, spec))
        return make(spec.dtype, values if "float" in spec.dtype else values.round())

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)
