"""Call a converted model by the names that its original has for its inputs and outputs."""

from __future__ import annotations

import json
import os
import re
from typing import Any, Callable, Collection, Mapping, NamedTuple, Sequence

import numpy as np

from ..data.calls import Call, Caller, read_rules
from ..data.tensors import Tensor, Value, from_numpy
from ..job import Job, Refused, Unavailable

_ROLE, _FILE = "names", "names.json"


class Names(NamedTuple):
    """By the original's key, each input's and output's name in the converted model or its graph."""

    inputs: Mapping[str, str]
    outputs: Mapping[str, str]

    def write(self, job: Job[Any]) -> None:
        with open(os.path.join(job.product(_ROLE), _FILE), "w") as file:
            json.dump(self, file)


def read(job: Job[Any]) -> Names | None:
    if _ROLE not in job.inputs:
        return None
    with open(os.path.join(job.inputs[_ROLE], _FILE)) as file:
        return Names(*json.load(file))


def paired(ways: Sequence[Mapping[str, str]], theirs: Collection[str]) -> dict[str, str]:
    """The one way of naming that accounts for all of a converted model's names.

    A guess could swap two tensors, and the converter would be blamed for the wrong answers.
    """
    kept = [{key: name for key, name in way.items() if name in theirs} for way in ways]
    fitting = [way for way in kept if sorted(way.values()) == sorted(theirs)]
    for way in [] if fitting else kept:  # a converter replaces a name that it cannot use
        keys, free = ways[0].keys() - way.keys(), set(theirs) - set(way.values())
        fitting += [{**way, keys.pop(): free.pop()}] if len(keys) == len(free) == 1 else []
    if fitting and all(way == fitting[0] for way in fitting):
        return fitting[0]
    raise Unavailable(f"we cannot pair the converter's names {sorted(theirs)} with {[*ways[0]]}")


def by_signature(tensors: Mapping[str, str], ports: Sequence[Collection[str]]) -> dict[str, int]:
    """The place of each key's port. `tensors` is one side of a signature, and a port has names.

    A port has a key's name or its tensor's. Keys of one tensor share a port, and one key that is
    left over has the one port that is. A key that the converter has dropped gets none.
    """
    places = {name: place for place, port in enumerate(ports) for name in port}
    by_tensor = {tensor: places[tensor] for tensor in tensors.values() if tensor in places}
    by_tensor.update({tensor: places[key] for key, tensor in tensors.items() if key in places})
    found = {k: places.get(k, by_tensor[t]) for k, t in tensors.items() if t in by_tensor}
    for key in tensors.keys() - found.keys():  # an input is numbered if an output has its name
        numbered = {
            at for name, at in places.items() if re.fullmatch(rf"{re.escape(key)}_\d+", name)
        }
        numbered -= set(found.values())
        found.update({key: numbered.pop()} if len(numbered) == 1 else {})
    keys, free = tensors.keys() - found.keys(), set(range(len(ports))) - set(found.values())
    if len(keys) == len(free) == 1:
        return {**found, keys.pop(): free.pop()}
    if keys and len(free) >= len(keys):
        theirs = sorted(name for place in free for name in ports[place])
        raise Unavailable(f"we cannot pair the converter's names {theirs} with {sorted(keys)}")
    return found


def caller(
    job: Job[Any],
    inputs: Sequence[Collection[str]],
    outputs: Sequence[Collection[str]],
    run: Callable[[dict[int, Any]], Sequence[Any]],
) -> Caller:
    """`inputs` and `outputs` have the names of each port. `run` goes by the ports' places."""
    tensors = read(job)
    assert tensors is not None
    takes, gives = by_signature(tensors.inputs, inputs), by_signature(tensors.outputs, outputs)
    rules = read_rules(job.inputs["calls"])
    if len({*takes.values()}) < len(inputs):
        raise Refused(f"the converted model needs more inputs than {sorted(tensors.inputs)}")
    for key in sorted(tensors.outputs.keys() - gives.keys()):
        if not (key in rules and rules[key].ignore):
            raise Refused(f"the converted model has lost the output '{key}'")

    def call(call: Call) -> dict[str, Value]:
        if call.signature:
            raise Unavailable("one signature is converted alone, so no other can write its state")
        arrays = call.arrays()
        results = run({place: _as_text(arrays[key]) for key, place in takes.items()})
        return {key: _as_tensor(results[place]) for key, place in gives.items()}

    return call


def of_signature(signature: Any) -> Names:
    sides = signature.inputs, signature.outputs
    return Names(*({key: side[key].name for key in sorted(side)} for side in sides))


def _as_text(array: Any) -> Any:
    if array.dtype.kind != "O":
        return array
    try:
        return np.array([one.decode() for one in array.flat], object).reshape(array.shape)
    except UnicodeDecodeError:
        raise Unavailable("this runtime's Python takes only strings that are UTF-8") from None


def _as_tensor(value: Any) -> Tensor:
    array = np.asarray(value)
    if array.dtype.kind in "OU":
        array = np.array([one.encode() for one in array.flat], object).reshape(array.shape)
    return from_numpy(array)
