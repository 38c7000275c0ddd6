"""A model's calls with their right answers, and the rule by which each output is compared."""

from __future__ import annotations

import json
import os
import sys
from collections import ChainMap
from dataclasses import dataclass, field
from typing import Any, Callable, Dict, Iterable, Iterator, Mapping, NamedTuple, Sequence

from ..job import Unavailable
from . import draws
from .tensors import Tensor, Value, from_json, to_json


class _Place(NamedTuple):
    """Where a tensor is stored. The many calls of a dataset share their descriptions."""

    description: dict[str, Any]
    folder: str
    offset: int | None = None

    def read(self) -> Value:
        more = {} if self.offset is None else {"offset": self.offset}
        return from_json({**self.description, **more}, self.folder)


class _Stored(Mapping[str, Value]):
    """Reads a tensor each time that it is asked for, so that a dataset need not fit in memory."""

    __slots__ = ("places",)

    def __init__(self, places: dict[str, _Place]) -> None:
        self.places = places

    def __getitem__(self, key: str) -> Value:
        return self.places[key].read()

    def __contains__(self, key: object) -> bool:
        return key in self.places

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


_NOTHING = _Stored({})


def _no_tensors() -> Mapping[str, Value]:
    return _NOTHING


def merged(first: Mapping[str, Value], second: Mapping[str, Value]) -> Mapping[str, Value]:
    """The tensors of both, none of which is read for this. The first wins."""
    both: Any = (first, second)
    return ChainMap(*both) if first and second else first or second


@dataclass
class Call:
    """One set of inputs, and what is known of the outputs that it should give."""

    inputs: Mapping[str, Value]
    #: The right answers. An output that is absent has none to be compared with.
    outputs: Mapping[str, Value] = field(default_factory=_no_tensors)
    #: The outputs that the user wrote down.
    stated: Sequence[str] = ()
    #: As in `WrittenCall`.
    recorded: bool = False
    #: For an output of indices: each row's best candidates in order, and their scores.
    candidates: Mapping[str, Value] = field(default_factory=_no_tensors)
    candidate_scores: Mapping[str, Value] = field(default_factory=_no_tensors)
    #: The calls of other signatures that are made first, for the state that they leave.
    before: Sequence[Call] = ()
    #: Only such a call names its signature.
    signature: str = ""
    #: A key of `FORMS`.
    form: str = ""
    #: The random outputs, for which the call is repeated.
    drawn: Sequence[str] = ()
    #: Under `LABELS`, the right class of each row.
    labels: Mapping[str, Value] = field(default_factory=_no_tensors)
    #: For a batch of a dataset: the file, the number of its first row there, and how many rows it
    #: has before any that only fill it.
    file: str = ""
    first_row: int = 0
    rows: int = 0
    #: For images, the range of their pixels, such as `0..1`.
    pixels: str = ""

    def asserts(self, key: str) -> bool:
        """Whether a case says what an answer must be, which is then taken at its word."""
        return key in self.stated and not self.recorded

    def arrays(self) -> dict[str, Any]:
        """The inputs as new numpy arrays, for a runtime that takes nothing else."""
        arrays = {}
        for key, value in self.inputs.items():
            if not isinstance(value, Tensor) or value.dtype == "bfloat16":
                raise Unavailable(f"we cannot pass the input '{key}' to this runtime")
            arrays[key] = value.array.copy()
        return arrays


#: The ways in which a Keras model is called, and how a message says so.
FORMS = {
    "": "",
    "predict": "predict",
    "list": "predict with a list",
    "dict": "predict with a dict",
}


@dataclass
class Rule:
    """How one output is compared. The case gives the first four, and the graph the rest."""

    tolerance: float | None = None
    atol: float = 0.0
    ignore: bool = False
    ranked_by: str | None = None
    #: As the signature gives it; None where it gives none.
    shape: list[int | None] | None = None
    random: bool = False
    random_shape: bool = False
    seeded: bool = False
    #: The significant bits of the narrowest float type on the way to the output, or to the
    #: scores that it ranks.
    bits: int = 53
    #: The function and the node of the top-k or argmax whose indices the output holds.
    ranking: list[str] | None = None
    #: Whether it moved as far as it can with the inputs, if that was measured beforehand.
    moves: bool | None = None
    #: If it is no output but a tensor inside the model: the fields of its `Tap`.
    tap: dict[str, Any] | None = None
    dtype: str = ""
    #: A quantized op reaches it.
    quantized: bool = False
    #: It is random, and repeated calls draw it independently from one distribution.
    sampled: bool = False
    #: The values of the inputs reach it.
    fed: bool = False
    #: A call may change what the next one gives.
    stateful: bool = False


#: The outputs of one call.
Answer = Dict[str, Value]
#: A loaded model, as a function from a call to its outputs. A runtime's `load` returns one.
Caller = Callable[[Call], Answer]


@dataclass(frozen=True)
class WithWeights:
    """A caller that can list its model's variables. Each has `numpy()` and `assign(array)`."""

    call: Caller
    weights: Callable[[], Iterable[Any]]

    def __call__(self, call: Call) -> Answer:
        return self.call(call)


LABELS = "labels"
#: The folder, among a job's answers, of the tensors that stand in for outputs.
TAPS = "taps"

_TENSORS = ("inputs", "outputs", "candidates", "candidate_scores", "labels")
#: The tensors of any further calls share one file, so that a dataset does not make thousands.
_MOST_UNPACKED_CALLS = 20


def write_calls(folder: str, calls: Iterable[Call], rules: dict[str, Rule] | None = None) -> None:
    """Each call is written before the next is taken, so that they need not all fit in memory."""
    os.mkdir(folder)
    path = os.path.join(folder, "calls.json")
    with open(f"{path}.part", "w") as file:
        file.write("[")
        for number, call in enumerate((one for last in calls for one in (*last.before, last)), 1):
            file.write(", " * (number > 1) + json.dumps(_row(call, folder, number), sort_keys=True))
        file.write("]\n")
    os.rename(f"{path}.part", path)
    if rules is not None:
        _write(os.path.join(folder, "rules.json"), {key: vars(one) for key, one in rules.items()})


def _row(call: Call, folder: str, number: int) -> dict[str, Any]:
    packed = number > _MOST_UNPACKED_CALLS
    row = {key: value for key, value in vars(call).items() if value or key in _TENSORS[:2]}
    row.pop("before", None)
    for side in (side for side in _TENSORS if side in row):
        values, row[side] = row[side], {}
        for i, key in enumerate(sorted(values)):
            stem = os.path.join(folder, "packed" if packed else f"call-{number}-{side}-{i}")
            row[side][key] = to_json(values[key], stem, packed)
    return row


def _read_rows(folder: str) -> Iterator[dict[str, Any]]:
    """Each row is made small before the next is parsed, since there may be 100,000."""
    with open(os.path.join(folder, "calls.json")) as file:
        text = file.read()
    shared: dict[str, Any] = {}
    decoder, start = json.JSONDecoder(), text.find("{")
    while start >= 0:
        row, end = decoder.raw_decode(text, start)
        for side in set(_TENSORS) & set(row):
            places = {sys.intern(k): _place(one, folder, shared) for k, one in row[side].items()}
            row[side] = _Stored(places) if places else _NOTHING
        yield row
        start = text.find("{", end)


def _place(description: dict[str, Any], folder: str, shared: dict[str, Any]) -> _Place:
    offset = description.pop("offset", None)
    if offset is not None:
        description = shared.setdefault(repr(description), description)
    return _Place(description, folder, offset)


def read_calls(folder: str) -> list[Call]:
    calls: list[Call] = []
    before: list[Call] = []
    for row in _read_rows(folder):
        if row.get("signature"):
            before.append(Call(**row))
        else:
            calls.append(Call(**row, before=tuple(before)))
            before = []
    return calls


def answers_to(calls: Iterable[Call], caller: Caller) -> Iterator[Answer]:
    """Make the calls in order, each after those that prepare its state."""
    for call in calls:
        for earlier in call.before:
            caller(earlier)
        answer = caller(call)
        repeats = (caller(call) for _ in range(draws.COUNT if call.drawn else 0))
        yield {**answer, **draws.gathered(repeats, call.drawn)}


def write_answers(folder: str, answers: Iterable[Mapping[str, Value]]) -> None:
    write_calls(folder, (Call({}, answer) for answer in answers))


def read_answers(folder: str) -> list[Mapping[str, Value]]:
    """The outputs of each call, with any tensors that stand in for outputs."""
    answers, taps = [row["outputs"] for row in _read_rows(folder)], os.path.join(folder, TAPS)
    if os.path.exists(os.path.join(taps, "calls.json")):
        return list(map(merged, read_answers(taps), answers))
    return answers


def read_rules(folder: str, tolerance: float | None = None) -> dict[str, Rule]:
    """`tolerance` is for the outputs that have none. It is not stored, so that it can change."""
    rules = {key: Rule(**rule) for key, rule in _read(os.path.join(folder, "rules.json")).items()}
    for rule in (rule for rule in rules.values() if rule.tolerance is None):
        rule.tolerance = tolerance
    return rules


def _write(path: str, data: Any) -> None:
    with open(path, "w") as file:
        file.write(json.dumps(data, sort_keys=True) + "\n")


def _read(path: str) -> Any:
    with open(path) as file:
        return json.load(file)
