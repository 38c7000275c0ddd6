"""Turn the cells of some rows into the tensors that a signature takes."""

import base64
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tfmatrix.datasets.numbers import Numbers
from tfmatrix.datasets.row_files import ABSENT
from tfmatrix.datasets.text_files import NOT_UTF_8
from tfmatrix.errors import Invalid
from tfmatrix.formats import protos
from tfmatrix.worker.data import examples, literals, quantization
from tfmatrix.worker.data.tensors import Tensor, fits, held_as
from tfmatrix.worker.formats import limits
from tfmatrix.worker.job import Broken
from tfmatrix.worker.messages import TensorSpec

#: What a bad cell can raise.
BAD_VALUE = (Broken, ValueError, TypeError, OverflowError, limits.OverLimit, pa.ArrowException)


class Values:
    """Converts the rows of one file. What its first rows settle holds for all the others."""

    def __init__(self, is_text: bool) -> None:
        #: Every cell is text, so bytes that are not UTF-8 are a mistake.
        self._is_text = is_text
        self.numbers = Numbers()
        #: For each quantized input, whether the file has real values for it, and not its integers.
        self.are_real: dict[str, bool] = {}

    def input(self, key: str, columns: Sequence[Any], spec: TensorSpec) -> Any:
        """An array with a row for each of the file's."""
        array = _shaped(self._array(columns, spec.dtype), spec)
        if spec.shape and not fits(list(array.shape[1:]), spec.shape[1:]):
            raise Invalid(f"a row of shape {list(array.shape[1:])} does not fit {spec.shape}")
        if spec.scale and array.dtype.kind in "fiu":
            if key not in self.are_real:
                self.are_real[key] = _are_real(array, spec)
            if np.isnan(array).any():
                raise Invalid("a value is missing, and a quantized input has no NaN")
            if self.are_real[key]:
                return quantization.quantize(array, spec)
        return _typed(array, spec.dtype)

    def labels(self, cells: Any) -> Any:
        if isinstance(cells, pa.Array) and not pa.types.is_nested(cells.type):
            cells = self._strings(cells).to_pylist() if _is_text(cells) else cells.to_pylist()
        if isinstance(cells, list) and not any(isinstance(one, list) for one in cells):
            return _typed(np.array([_label(one) for one in cells], object), "string")
        return literals.as_labels(self._array([cells], "float32")).array

    def examples(self, columns: Mapping[str, Any], dtypes: Mapping[str, str]) -> Any:
        """An empty cell leaves its feature out, since the model may have a default for it."""
        made = [protos.new("Example") for _ in range(len(next(iter(columns.values()))))]
        for key, cells in columns.items():
            listed = cells.to_pylist() if isinstance(cells, pa.Array) else cells
            rows = [i for i, one in enumerate(listed) if one not in (None, ABSENT, "", b"")]
            some = (
                cells.take(rows)
                if rows and isinstance(cells, pa.Array)
                else [listed[i] for i in rows]
            )
            if rows:
                try:
                    table = _typed(self._array([some], dtypes[key]), dtypes[key])
                except BAD_VALUE as error:
                    raise Invalid(f"feature '{key}': {error}", getattr(error, "hint", "")) from None
                for row, values in zip(rows, table.reshape(len(rows), -1).tolist(), strict=True):
                    feature = made[row].features.feature[key]
                    getattr(feature, examples.LISTS[dtypes[key]]).value[:] = values
        return np.array([one.SerializeToString(deterministic=True) for one in made], object)

    def _array(self, columns: Sequence[Any], dtype: str) -> Any:
        if len(columns) == 1:
            return self._cells(columns[0], dtype)
        if all(isinstance(one, pa.Array) and one.type == columns[0].type for one in columns):
            return self._cells(pa.concat_arrays(list(columns)), dtype).reshape(len(columns), -1).T
        return np.stack([self._cells(one, dtype) for one in columns], 1)

    def _cells(self, cells: Any, dtype: str) -> Any:
        if isinstance(cells, np.ndarray):
            return cells
        if isinstance(cells, list):
            if any(one is ABSENT for one in cells):
                raise Invalid("this row has no value for it")
            return _from_lists(cells, dtype)
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        if pa.types.is_nested(cells.type):
            lengths = np.asarray(pc.fill_null(pc.list_value_length(cells), -1))
            if lengths.min() != lengths.max() or lengths.min() < 0:
                raise Invalid("this row has no list for it")
            inner = self._cells(cells.flatten(), dtype) if lengths[0] else np.zeros(0)
            return inner.reshape(len(cells), lengths[0], *inner.shape[1:])
        if dtype == "string":
            is_bytes = _is_text(cells) and not self._is_text
            cells = cells if is_bytes else self._strings(cells)
            return np.array(pc.fill_null(cells.cast(pa.binary()), b"").to_pylist(), object)
        if not _is_text(cells):
            as_floats = cells.null_count or pa.types.is_decimal(cells.type)
            return (cells.cast(pa.float64()) if as_floats else cells).to_numpy(zero_copy_only=False)
        cells = self._strings(cells)
        if (cells[0].as_py() or "").lstrip().startswith("["):
            return _from_lists([_json(one) for one in cells.to_pylist()], dtype)
        if held_as(dtype).kind == "c":
            return np.array(cells.to_pylist(), object)
        return self.numbers.read(cells, whole=held_as(dtype).kind != "f")

    def _strings(self, cells: Any) -> Any:
        try:
            return cells.cast(pa.string())
        except pa.ArrowInvalid:
            raise Invalid(*NOT_UTF_8) from None


def _is_text(cells: Any) -> bool:
    return "string" in str(cells.type) or "binary" in str(cells.type)


def _json(text: str | None) -> Any:
    try:
        return limits.load_json(text or "")
    except ValueError:
        raise Invalid(f"{text!r:.60} is not a list in JSON") from None


def _label(cell: Any) -> str | bytes:
    """Whole numbers are spelled in one way, so that `1`, `1.0` and `true` are one class."""
    if isinstance(cell, bytes):
        return cell
    text = "" if cell in (None, ABSENT) else str(cell).strip()
    if not text or text.lower() == "nan":
        raise Invalid("this row has no label")
    if text.startswith("["):
        return bytes(literals.as_labels(np.array([_json(text)])).array[0])
    try:
        number = float({"true": "1", "false": "0"}.get(text.lower(), text.replace(",", ".")))
    except ValueError:
        return text
    if not number.is_integer():
        raise Invalid(f"{text!r:.60} is no class", "A label is a whole number or a name.")
    return str(int(number))


def _from_lists(values: list[Any], dtype: str) -> Any:
    if dtype == "string":
        return np.array(_decoded(values), object)
    array = np.array(values)
    return array.astype("float64") if array.dtype.kind == "O" else array  # null is NaN


def _decoded(value: Any) -> Any:
    """TF Serving writes bytes as `{"b64": ...}`."""
    if isinstance(value, dict) and list(value) in (["b64"], ["base64"]):
        return base64.b64decode(next(iter(value.values())), validate=True)
    return [_decoded(item) for item in value] if isinstance(value, list) else value


def _shaped(array: Any, spec: TensorSpec) -> Any:
    """Flat rows, and rows that lack an axis of size one, get the signature's shape."""
    if spec.shape is None:
        return array
    sizes, row = [-1 if size is None else size for size in spec.shape[1:]], array.shape[1:]
    count, known = math.prod(row), math.prod(size for size in sizes if size > 0)
    fills = count == known if -1 not in sizes else sizes.count(-1) == 1 and count % known == 0
    squeezed = [n for n in row if n != 1] == [n for n in sizes if n != 1]
    return (
        array.reshape(len(array), *sizes)
        if fills and count and (len(row) < 2 or squeezed)
        else array
    )


def _typed(array: Any, dtype: str) -> Any:
    kind = held_as(dtype).kind
    if array.dtype.kind == "b" and kind in "fiu":
        array = array.astype("int8")
    if array.dtype.kind == "f" and kind in "iub":
        if np.isnan(array).any():
            raise Invalid(f"a value is missing, and {dtype} has no NaN")
        if (array == np.rint(array)).all() and (np.abs(array) < 2**53).all():
            array = array.astype("int64")
    tensor: Tensor = literals.from_array(array, dtype)
    return tensor.array


def _are_real(array: Any, spec: TensorSpec) -> bool:
    """Whole numbers are the input's own integers if they fit its type, but not its real range."""
    if array.dtype == spec.dtype or not array.size:
        return False
    (low, high), limits_ = quantization.real_range(spec), np.iinfo(spec.dtype)
    margin = (high - low) / 10
    beyond = (array < low - margin) | (array > high + margin)
    whole = (array == np.rint(array)).all()
    if whole and beyond.any() and limits_.min <= array.min() and array.max() <= limits_.max:
        return False
    if (beyond & (array != 0)).sum() > np.count_nonzero(array) / 2:
        cause = f"most values lie outside {low:.3g} to {high:.3g}, which the quantized input holds"
        raise Invalid(cause, "Scale them as they were scaled for training.")
    return True
