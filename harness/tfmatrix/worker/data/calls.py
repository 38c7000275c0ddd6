"""A model's calls with their right answers, and the rule by which each output is compared."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from typing import Any, Callable, Dict, Iterable, Iterator, Mapping

from ..job import Unavailable
from .tensors import Tensor, Value, from_json, to_json


@dataclass
class Call:
    """One set of inputs, and what is known of the outputs that it should give."""

    inputs: Mapping[str, Value]
    #: The right answers. An output that is absent has none to be compared with.
    outputs: dict[str, Value] = field(default_factory=dict)
    #: The outputs that the user wrote down.
    stated: list[str] = field(default_factory=list)
    #: As in `WrittenCall`.
    recorded: bool = False
    #: For an output of indices: each row's best candidates in order, and their scores.
    candidates: dict[str, Value] = field(default_factory=dict)
    candidate_scores: dict[str, Value] = field(default_factory=dict)
    #: The calls of other signatures that are made first, for the state that they leave.
    before: list[Call] = field(default_factory=list)
    #: Only such a call names its signature.
    signature: str = ""
    #: A key of `FORMS`.
    form: str = ""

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


#: The outputs of one call.
Answer = Dict[str, Value]
#: A loaded model, as a function from a call to its outputs. A runtime's `load` returns one.
Caller = Callable[[Call], Answer]
#: The folder, among a job's answers, of the tensors that stand in for outputs.
TAPS = "taps"

_TENSORS = ("inputs", "outputs", "candidates", "candidate_scores")
#: The tensors of any further calls share one file, so that a dataset does not make thousands.
_MOST_UNPACKED_CALLS = 20


class _Stored(Mapping[str, Value]):
    """Reads a tensor each time that it is asked for, so that a dataset need not fit in memory."""

    def __init__(self, stored: dict[str, Any], folder: str) -> None:
        self._stored, self._folder = stored, folder

    def __getitem__(self, key: str) -> Value:
        return from_json(self._stored[key], self._folder)

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


def write_calls(folder: str, calls: Iterable[Call], rules: dict[str, Rule] | None = None) -> None:
    """Each call is written before the next is taken, so that they need not all fit in memory."""
    os.mkdir(folder)
    rows = []
    for number, call in enumerate((one for last in calls for one in (*last.before, last)), 1):
        packed = number > _MOST_UNPACKED_CALLS
        row = {key: value for key, value in vars(call).items() if value or key in _TENSORS[:2]}
        row.pop("before", None)
        for side in (side for side in _TENSORS if side in row):
            values, row[side] = row[side], {}
            for i, key in enumerate(sorted(values)):
                stem = os.path.join(folder, "packed" if packed else f"call-{number}-{side}-{i}")
                row[side][key] = to_json(values[key], stem, packed)
        rows.append(row)
    _write(os.path.join(folder, "calls.json"), rows)
    if rules is not None:
        _write(os.path.join(folder, "rules.json"), {key: vars(one) for key, one in rules.items()})


def read_calls(folder: str) -> list[Call]:
    calls: list[Call] = []
    before: list[Call] = []
    for row in _read(os.path.join(folder, "calls.json")):
        for side in set(_TENSORS) & set(row):
            stored = _Stored(row[side], folder)
            row[side] = stored if side == "inputs" else dict(stored)
        if row.get("signature"):
            before.append(Call(**row))
        else:
            calls.append(Call(**row, before=before))
            before = []
    return calls


def answers_to(calls: Iterable[Call], caller: Caller) -> Iterator[Answer]:
    """Make the calls in order, each after those that prepare its state."""
    return ([caller(one) for one in (*call.before, call)][-1] for call in calls)


def write_answers(folder: str, answers: Iterable[Answer]) -> None:
    write_calls(folder, (Call({}, answer) for answer in answers))


def read_answers(folder: str) -> list[Answer]:
    """The outputs of each call, with any tensors that stand in for outputs."""
    answers, taps = [call.outputs for call in read_calls(folder)], os.path.join(folder, TAPS)
    if os.path.exists(os.path.join(taps, "calls.json")):
        return [{**answer, **more} for answer, more in zip(answers, read_answers(taps))]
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
