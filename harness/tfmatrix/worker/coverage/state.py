"""Exercise a model's state: find the signatures that share it, and put their calls in order."""

from __future__ import annotations

import bisect
import itertools
from dataclasses import replace
from typing import Mapping, Sequence

from ..data.calls import Call
from ..graphs.dataflow import ANY_STATE, Flow
from ..messages import Exercise, StartingCalls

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


def preceding(
    own: StartingCalls, writers: Mapping[str, StartingCalls]
) -> list[list[tuple[str, int]]]:
    """`Exercise.preceding`. A dataset is many calls, so with one there is no order to follow."""
    if any(call.dataset for supply in (own, *writers.values()) for call in supply.given):
        return []
    theirs = sorted(
        (position, name, index)
        for name, supply in writers.items()
        for index, position in enumerate(supply.positions)
    )
    found: list[list[tuple[str, int]]] = [[] for _ in own.positions]
    for position, name, index in theirs:
        following = bisect.bisect_left(own.positions, position)
        # A call that fits this signature too is not the writer's alone.
        if following < len(found) and own.positions[following] != position:
            found[following].append((name, index))
    return found if any(found) else []


def exercised(
    calls: Sequence[Call], writers: Sequence[tuple[str, Sequence[Call]]], exercise: Exercise
) -> list[Call]:
    """A signature's calls on a fresh load, and then again after each writer has been at work."""
    again = (Call(call.inputs) for call in itertools.cycle(calls))
    found = [
        *_in_the_users_order(calls, dict(writers), exercise),
        *itertools.islice(again, max(0, exercise.turns - len(calls)) * exercise.writes),
    ]
    # A writer with no inputs often resets the state, so it must not come between the others.
    resets = [writer for writer in writers if not writer[1][0].inputs]
    others = [writer for writer in writers if writer[1][0].inputs]
    for name, theirs in (*resets, *others, *others[: len(others) * (len(others) > 1)]):
        count = max(exercise.turns, len(theirs))
        turns = [
            Call(one.inputs, signature=name)
            for one in itertools.islice(itertools.cycle(theirs), count)
        ]
        # A reader looks after every turn. One that writes too would break the row.
        for before in [turns] if exercise.writes else [[turn] for turn in turns]:
            found.append(Call(next(again).inputs, before=before))
    # Each of its own calls, and so each of its branches, sees the state that they have left.
    return found + [Call(call.inputs) for call in calls[: TURNS[1]] if writers]


def _in_the_users_order(
    calls: Sequence[Call], writers: Mapping[str, Sequence[Call]], exercise: Exercise
) -> list[Call]:
    """A recorded output holds only after the calls that came before it."""
    ordered = [
        replace(call, before=[Call(writers[name][i].inputs, signature=name) for name, i in earlier])
        for call, earlier in zip(calls, exercise.preceding)
    ]
    looks_first = ordered and not exercise.writes
    fresh = [Call(call.inputs) for call in calls[: TURNS[1]] if looks_first]
    return [*fresh, *ordered, *calls[len(ordered) :]]
