"""A model's calls with their right answers, and the rule by which each output is compared."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass, field
from typing import Any

from .tensors import Value, from_json, to_json


@dataclass
class Call:
    """One set of inputs, and what is known of the outputs that it should give."""

    inputs: dict[str, Value]
    #: The right answers. An output that is absent has none to be compared with.
    outputs: dict[str, Value] = field(default_factory=dict)
    #: The outputs that the user wrote down.
    stated: list[str] = field(default_factory=list)
    #: As in `WrittenCall`.
    recorded: bool = False
    #: For an output of indices: each row's best candidates in order, and their scores.
    candidates: dict[str, Value] = field(default_factory=dict)
    candidate_scores: dict[str, Value] = field(default_factory=dict)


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


_TENSORS = ("inputs", "outputs", "candidates", "candidate_scores")


def write_calls(folder: str, calls: list[Call], rules: dict[str, Rule]) -> None:
    os.mkdir(folder)
    rows = []
    for number, call in enumerate(calls, 1):
        row = {key: value for key, value in vars(call).items() if value or key in _TENSORS[:2]}
        for side in set(_TENSORS) & set(row):
            row[side] = {
                key: to_json(value, os.path.join(folder, f"call-{number}-{side}-{i}"))
                for i, (key, value) in enumerate(sorted(row[side].items()))
            }
        rows.append(row)
    _write(os.path.join(folder, "calls.json"), rows)
    _write(os.path.join(folder, "rules.json"), {key: asdict(rule) for key, rule in rules.items()})


def read_calls(folder: str) -> list[Call]:
    rows = _read(os.path.join(folder, "calls.json"))
    for row in rows:
        for side in set(_TENSORS) & set(row):
            row[side] = {key: from_json(value, folder) for key, value in row[side].items()}
    return [Call(**row) for row in rows]


def read_rules(folder: str) -> dict[str, Rule]:
    return {key: Rule(**rule) for key, rule in _read(os.path.join(folder, "rules.json")).items()}


def _write(path: str, data: Any) -> None:
    with open(path, "w") as file:
        file.write(json.dumps(data, sort_keys=True) + "\n")


def _read(path: str) -> Any:
    with open(path) as file:
        return json.load(file)
