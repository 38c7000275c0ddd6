"""Call one model as if it were another, which may have other names, types and batch sizes."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any, Callable, Hashable, Mapping, Sequence

import numpy as np

from ..formats.keras_config import keras_3_name
from ..job import Mismatch, UnfitCall
from ..messages import Counterpart, TensorSpec
from . import quantization
from .calls import Answer, Call, Caller, Rule
from .tensors import Tensor, Value, held_as, make


def paired(ours: Mapping[str, TensorSpec], theirs: Mapping[str, TensorSpec]) -> dict[str, str]:
    """For each of our tensors, the one of theirs that must be meant: by name, or by its shape.

    Converters reorder tensors, so places are never trusted.
    """
    found: dict[str, str] = {}
    marks: list[Callable[[str, TensorSpec], Hashable]] = [
        lambda name, _: name,
        lambda name, _: keras_3_name(name),
        lambda name, _: re.sub(r"^serving_default_|:0$", "", name).lower(),
        lambda _, spec: repr(spec.shape and spec.shape[1:]),
        lambda _, spec: (repr(spec.shape and spec.shape[1:]), "float" in spec.dtype),
    ]
    for mark in marks:
        left = [
            {key: mark(key, spec) for key, spec in side.items() if key not in taken}
            for side, taken in ((ours, set(found)), (theirs, set(found.values())))
        ]
        for key, own in left[0].items():
            matches = [other for other, its in left[1].items() if its == own]
            if len(matches) == 1 and list(left[0].values()).count(own) == 1:
                found[key] = matches[0]
    rest = set(ours) - set(found), set(theirs) - set(found.values())
    return {**found, **dict(zip(*rest))} if len(rest[0]) == len(rest[1]) == 1 else found


def adapted(
    caller: Caller, by_name: Mapping[str, Counterpart], rules: Mapping[str, Rule]
) -> Caller:
    """`rules` describes the outputs that the calls expect."""

    def call(call: Call) -> Answer:
        if call.signature not in by_name:
            raise Mismatch("the model has no signature that stands for the original's")
        other = by_name[call.signature]
        inputs = {
            key: _converted(
                call.inputs[own], other.original.inputs[own], other.signature.inputs[key]
            )
            for key, own in other.inputs.items()
        }
        name = call.signature and other.name
        answer = _in_batches(caller, replace(call, inputs=inputs, signature=name), other)
        return answer if call.signature else _as_the_original(answer, other, rules)

    return call


def _converted(value: Value, source: TensorSpec, target: TensorSpec) -> Value:
    """The same numbers in the target's type. What is of another kind stays as it is."""
    if not isinstance(value, Tensor) or not target.dtype or value.array.dtype.kind not in "fiu":
        return value
    array = quantization.dequantize(value.array, source) if source.scale else value.array
    if target.scale:
        return Tensor(target.dtype, quantization.quantize(array, target))
    if held_as(target.dtype).kind not in "fiu":
        return value
    converted = make(target.dtype, array)
    exact = converted.array.dtype.kind == "f" or np.array_equal(converted.array, array)
    return converted if exact else value


def _in_batches(caller: Caller, call: Call, other: Counterpart) -> Answer:
    """Split the rows for a model that fixes the size of a batch, as TFLite files often do."""
    dense = {key: one for key, one in call.inputs.items() if isinstance(one, Tensor)}
    sizes = {
        (len(one.array), shape[0])
        for key, one in dense.items()
        for shape in [other.signature.inputs[key].shape]
        if shape and one.array.ndim
    }
    rows, size = sizes.pop() if len(sizes) == 1 else (0, None)
    if not size or not rows or rows == size:
        return caller(call)
    answers = []
    for start in range(0, rows, size):
        taken = np.minimum(np.arange(start, start + size), rows - 1)
        some = {
            k: Tensor(t.dtype, t.array[taken] if t.array.ndim else t.array)
            for k, t in dense.items()
        }
        answers.append(caller(replace(call, inputs={**call.inputs, **some})))
    return {key: _joined([answer[key] for answer in answers], rows) for key in answers[0]}


def _joined(parts: Sequence[Any], rows: int) -> Tensor:
    if not all(isinstance(part, Tensor) and part.array.ndim for part in parts):
        raise UnfitCall("an output has no rows, so give --batch the size that the model takes")
    return Tensor(parts[0].dtype, np.concatenate([part.array for part in parts])[:rows])


def _as_the_original(answer: Answer, other: Counterpart, rules: Mapping[str, Rule]) -> Answer:
    """An output that the original lacks is left out, since nobody can have relied on it."""
    wanted = {
        key: TensorSpec(rule.dtype, rule.shape) for key, rule in rules.items() if not rule.tap
    }
    given = {
        key: TensorSpec(one.dtype, list(one.array.shape))
        if isinstance(one, Tensor)
        else TensorSpec()
        for key, one in answer.items()
    }
    pairs = paired(wanted, given)
    missing = sorted(key for key in wanted if key not in pairs and not rules[key].ignore)
    spare = sorted(set(given) - set(pairs.values()))
    if missing and spare:
        raise UnfitCall(f"nothing shows which of the outputs {spare} stand for {missing}")
    found = {}
    for key, its in pairs.items():
        stated = other.original.outputs.get(key, TensorSpec())
        source = other.signature.outputs.get(its, TensorSpec())
        found[key] = _converted(answer[its], source, replace(stated, dtype=wanted[key].dtype))
    return found
