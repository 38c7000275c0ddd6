"""Exercise a model's state: find the signatures that share it, and put their calls in order."""

from __future__ import annotations

import itertools
from typing import Mapping, Sequence

from ..data.calls import Call
from ..graphs.dataflow import ANY_STATE, Flow
from ..messages import Exercise

#: A signature that writes state is called this many times in a row, or more if a branch waits.
TURNS = (16, 64, 256, 1024)


def writers_for(name: str, flows: Mapping[str, Flow]) -> list[str]:
    """The other signatures that write what this one reads, or what those read in turn."""
    found = [name]
    for reader in found:  # the list grows as it is read
        touched = flows[reader].touched
        for other, flow in flows.items():
            anything = flow.written and touched and ANY_STATE in flow.written | touched
            if other not in found and (anything or flow.written & touched):
                found.append(other)
    return found[:0:-1]


def exercised(
    calls: Sequence[Call], writers: Sequence[tuple[str, Sequence[Call]]], exercise: Exercise
) -> list[Call]:
    """A signature's calls on a fresh load, and then again after each writer has been at work."""
    again = (Call(call.inputs) for call in itertools.cycle(calls))
    found = [
        *calls,
        *itertools.islice(again, max(0, exercise.turns - len(calls)) * exercise.writes),
    ]
    # A writer with no inputs often resets the state, so it must not come between the others.
    resets = [writer for writer in writers if not writer[1][0].inputs]
    others = [writer for writer in writers if writer[1][0].inputs]
    for name, theirs in (*resets, *others, *others[: len(others) * (len(others) > 1)]):
        count = max(exercise.turns, min(len(theirs), TURNS[1]))
        turns = [
            Call(one.inputs, signature=name)
            for one in itertools.islice(itertools.cycle(theirs), count)
        ]
        # A reader looks after every turn. One that writes too would break the row.
        for before in [turns] if exercise.writes else [[turn] for turn in turns]:
            found.append(Call(next(again).inputs, before=before))
    # Each of its own calls, and so each of its branches, sees the state that they have left.
    return found + [Call(call.inputs) for call in calls[: TURNS[1]] if writers]
