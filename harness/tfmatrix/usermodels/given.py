"""Inputs that somebody has supplied: `--inputs`, and TF Serving's warm-up requests."""

import base64
import os
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from tfmatrix.config import values
from tfmatrix.config.document import Document, Location, read_document
from tfmatrix.config.fields import as_list, as_text
from tfmatrix.datasets.given import GivenDataset, Kind, read_dataset
from tfmatrix.errors import BadInput, Invalid, Problem, suggest
from tfmatrix.files import bad_json, shown
from tfmatrix.formats import guard, npy, protos
from tfmatrix.formats.archives import UNREADABLE
from tfmatrix.formats.records import read_records
from tfmatrix.usermodels.literals import dense, element_count, from_tensor_proto
from tfmatrix.worker.formats.limits import OverLimit, load_json
from tfmatrix.worker.messages import WrittenCall

MAX_BYTES = 32 << 20
WARM_UP = "assets.extra/tf_serving_warmup_requests"
#: The first is TF Serving's own limit. The second is ours, since every value is held in memory.
_MOST_WARM_UPS, _MOST_WARM_UP_VALUES = 1000, 20_000_000
_MOST_REREAD_BYTES = 1 << 20
_CALL_KEYS = ("inputs", "outputs", "signature")


@dataclass(frozen=True)
class GivenCall:
    """A call from a file of the user's, before it is matched with a signature."""

    inputs: Mapping[str, Any]
    outputs: Mapping[str, Any]
    signature: str | None = None
    number: int = 1
    #: Its one tensor has no name, and is for a signature's only input.
    unnamed: bool = False

    def describe(self) -> str:
        return f"call {self.number}, with {sorted({*self.inputs, *self.outputs})}"

    def fitted(self, name: str, signature: Any, labels: str | None = None) -> WrittenCall | None:
        """This call as a case would write it, or None if it is not meant for this signature."""
        inputs, outputs = dict(self.inputs), dict(self.outputs)
        classes = inputs.pop(labels, None) if labels and labels not in signature.inputs else None
        if self.unnamed and len(signature.inputs) == 1:
            inputs = dict(zip(signature.inputs, inputs.values(), strict=True))
        for key in set(inputs) & set(signature.outputs) - set(signature.inputs):
            outputs[key] = inputs.pop(key)  # a flat file may hold the answers beside the inputs
        flattened = {k for k in signature.inputs if k.rpartition("_")[0] in _composites(inputs)}
        fits = set(inputs) == set(signature.inputs) - flattened
        # A subclassed Keras model's file does not name its outputs.
        unknown = signature.outputs and set(outputs) - set(signature.outputs)
        if self.signature not in (None, name) or not fits or unknown:
            return None
        return WrittenCall(inputs, outputs or None, recorded=True, labels=classes)


def _composites(inputs: Mapping[str, Any]) -> set[str]:
    return {k for k, v in inputs.items() if isinstance(v, dict) and {"sparse", "ragged"} & set(v)}


def read_inputs(path: Path) -> Sequence[GivenCall | GivenDataset]:
    if path.suffix.lower() == ".npz":
        return [guard.run(shown(path), lambda: _read_npz(path))]
    if dataset := read_dataset(path):
        return [dataset]
    if zipfile.is_zipfile(path):
        hint = "If it holds numpy's arrays, name it .npz."
        raise BadInput(Problem("this is a zip file", hint, shown(path)))
    if path.suffix.lower() != ".json":
        return _calls(read_document(path))
    return guard.run(shown(path), lambda: _json_calls(path), path.stat().st_size)


def _json_calls(path: Path) -> Sequence[GivenCall | GivenDataset]:
    document = _read_json(path)
    return _request_body(document) or _calls(document)


def _request_body(document: Document) -> list[GivenCall | GivenDataset]:
    """Read the body of a request to TF Serving's REST API, if that is what a JSON file holds."""
    body = dict(document.data) if isinstance(document.data, dict) else {}
    name = body.pop("signature_name", None)
    name = as_text(name) or None if isinstance(name, str) else None
    if {"instances"} == body.keys() or {"examples"} == body.keys() - {"context"}:
        rows = body.get("instances", body.get("examples"))
        if isinstance(rows, list) and ("instances" in body or all(type(r) is dict for r in rows)):
            return [GivenDataset(document.path, Kind.REQUEST, name)]
    if body.keys() != {"inputs"}:
        return []
    inputs = _with_base64(body["inputs"])
    unnamed = not isinstance(inputs, dict) or inputs.keys() == {"base64"}
    call = _call(document, (), {"inputs": inputs})
    return [replace(call, signature=name, unnamed=unnamed)]


def _with_base64(value: Any) -> Any:
    """TF Serving writes bytes as `{"b64": ...}`."""
    if isinstance(value, dict):
        renamed = {
            "base64" if value.keys() == {"b64"} else key: item for key, item in value.items()
        }
        return {key: _with_base64(item) for key, item in renamed.items()}
    return [_with_base64(item) for item in value] if isinstance(value, list) else value


def _calls(document: Document) -> list[GivenCall]:
    data, at = document.data, Location()
    if isinstance(data, dict) and set(data) == {"calls"}:
        data, at = data["calls"], ("calls",)
    listed = isinstance(data, list)
    if not as_list(data):
        raise BadInput(document.problem(at, "the file holds no call"))
    return [
        replace(_call(document, (*at, i) if listed else at, call), number=i + 1)
        for i, call in enumerate(as_list(data))
    ]


def _call(document: Document, at: Location, call: Any) -> GivenCall:
    def tensors(where: Location, written: Any, check: Any) -> dict[str, Any]:
        if not isinstance(written, dict):
            raise BadInput(document.problem(where, "expected a mapping of names to values"))
        found = {}
        for key, value in written.items():
            try:
                found[key] = check(value)
            except Invalid as error:
                raise BadInput(
                    document.problem((*where, key), f"'{key}': {error}", error.hint)
                ) from None
        return found

    # `inputs` is also a common name for an input, whose value is then a tensor and not a mapping.
    if not (isinstance(call, dict) and isinstance(call.get("inputs"), dict)):
        return GivenCall(tensors(at, call, values.check_input), {})
    for key in call:
        if key not in _CALL_KEYS:
            raise BadInput(
                document.problem((*at, key), f"unknown key '{key}'", suggest(key, _CALL_KEYS))
            )
    return GivenCall(
        tensors((*at, "inputs"), call["inputs"], values.check_input),
        tensors((*at, "outputs"), call.get("outputs", {}), values.check_output),
        as_text(call["signature"]) if "signature" in call else None,
    )


def _too_large(path: Path) -> BadInput:
    hint = "Larger data can be a .npy, Parquet, TFRecord, JSON Lines or CSV file."
    return BadInput(Problem(f"it holds over {MAX_BYTES >> 20} MB of values", hint, shown(path)))


def _read_json(path: Path) -> Document:
    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            if path.stat().st_size < _MOST_REREAD_BYTES:
                read_document(path)  # YAML's parser is slow, but it can give the line
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise BadInput(Problem(f"duplicate key '{key}'", where=shown(path)))
        return found

    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path)
    try:
        return _JsonDocument(path, load_json(path.read_bytes(), object_pairs_hook=mapping))
    except OverLimit as error:
        raise BadInput(Problem(str(error), where=f"{shown(path)}:1")) from None
    except ValueError as error:
        if getattr(error, "msg", "") == "Extra data":
            hint = "If each line is a row, name the file .jsonl."
            where = f"{shown(path)}:{getattr(error, 'lineno', 1)}"
            raise BadInput(Problem("a second JSON value starts here", hint, where)) from None
        raise bad_json(path, error) from None


class _JsonDocument(Document):
    """Python's parser gives no lines, so a place goes by its path, such as `calls[3].inputs.x`."""

    def where(self, *location: str | int) -> str:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in location)
        return ", at ".join(filter(None, [shown(self.path), path.removeprefix(".")]))


def _read_npz(path: Path) -> GivenCall:
    """Read one call from an .npz file. The arrays stay encoded until the worker reads them."""
    sides: dict[str, dict[str, Any]] = {"inputs": {}, "outputs": {}}
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise _too_large(path)
            for entry in archive.infolist():
                with archive.open(entry) as member:
                    array = member.read(entry.file_size)  # inflate no more than was stated
                key = entry.filename.removesuffix(".npy")
                _check_array(key, array, path)
                side, _, rest = key.partition("/")
                side, key = (side, rest) if rest and side in sides else ("inputs", key)
                sides[side][key] = {"npy": base64.b64encode(array).decode()}
    except UNREADABLE:
        raise BadInput(
            Problem("this is cut short, or is not an .npz file", where=shown(path))
        ) from None
    return GivenCall(sides["inputs"], sides["outputs"])


def _check_array(key: str, array: bytes, path: Path) -> None:
    if not array.startswith(npy.MAGIC) or b"'descr': '|O'" in array[:200]:
        hint = "Save strings with dtype str or bytes: objects are pickles."
        raise BadInput(Problem(f"'{key}' is not a plain array", hint, shown(path)))
    try:
        npy.checked_shape(array, len(array))
    except Invalid as error:
        raise BadInput(Problem(f"'{key}': {error}", error.hint, shown(path))) from None


def read_warm_ups(folder: Path) -> list[GivenCall]:
    """Read all of a model's warm-up requests. Raises ValueError if one cannot be replayed."""
    calls, total = [], 0
    for number, record in enumerate(_warm_up_records(folder / WARM_UP), 1):
        if number > _MOST_WARM_UPS:
            raise ValueError(f"it has over {_MOST_WARM_UPS} records, which TF Serving refuses")
        try:
            log = protos.new("serving.PredictionLog").FromString(record)
            total += sum(map(element_count, log.predict_log.request.inputs.values()))
            if total > _MOST_WARM_UP_VALUES:
                raise ValueError(f"the requests up to here hold over {_MOST_WARM_UP_VALUES} values")
            calls += [replace(call, number=number) for call in _requests(log)]
        except DecodeError:
            raise ValueError(f"record {number} is not a PredictionLog") from None
        except ValueError as error:
            raise ValueError(f"record {number}: {error}") from None
    return calls


def _warm_up_records(path: Path) -> Iterator[bytes]:
    """TF Serving takes no compression."""
    if not os.path.lexists(path):
        return
    if not path.is_file():
        raise ValueError("it is not a file")
    try:
        with path.open("rb") as file:
            yield from read_records(file)
    except OverLimit as error:
        raise ValueError(str(error)) from None
    except OSError as error:
        raise ValueError(f"it cannot be read: {error.strerror}") from None


def _requests(log: Any) -> Iterator[GivenCall]:
    kind = log.WhichOneof("log_type")
    if kind not in ("predict_log", "classify_log", "regress_log", "multi_inference_log"):
        raise ValueError(f"a {kind} cannot be replayed" if kind else "it holds no request")
    request = getattr(log, kind).request
    tasks = request.tasks if kind == "multi_inference_log" else [request]
    if kind == "predict_log":
        inputs = {key: from_tensor_proto(value) for key, value in request.inputs.items()}
    elif tasks and (encoded := _examples(request.input)):
        inputs = {"inputs": dense(encoded, [len(encoded)])}
    else:
        raise ValueError(f"its request has no {'examples' if tasks else 'tasks'}")
    for task in tasks:
        yield GivenCall(inputs, {}, task.model_spec.signature_name or "serving_default")


def _examples(given: Any) -> list[bytes]:
    """TF Serving merges a shared context into each example by joining their bytes."""
    shared = given.example_list_with_context
    context = shared.context.SerializeToString(deterministic=True)
    examples = given.example_list.examples or shared.examples
    return [context + example.SerializeToString(deterministic=True) for example in examples]
