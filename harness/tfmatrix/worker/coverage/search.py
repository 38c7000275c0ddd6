"""Search for inputs that take a signature's branches and move its outputs.

The search is seeded, so it finds the same calls again.
"""

from __future__ import annotations

import contextlib
from typing import Sequence

import numpy as np

from . import edges, padding, proposals, scaling
from .tally import Tally
from .trials import Spent, Trial, Trials
from .variations import Inputs, Variations, shapes_of

#: A decision shows a fault only in the rows that it flips, so it gets more rows and more values.
_ROWS, _VALUES = 32, 1 << 15
_ROWS_FOR_DECISIONS, _VALUES_FOR_DECISIONS, _CALLS_FOR_DECISIONS = 512, 1 << 20, 128
_LENGTHS, _VALUES_FOR_LENGTH = (256, 128, 100, 64, 32), 1 << 17
#: So many calls are spent on finding finite answers, once some call has run.
_TRIALS_FOR_FINITE = 24


def find_calls(
    trials: Trials,
    guesses: Sequence[Variations],
    search: bool,
    converted: bool = False,
    wide_integers: bool = False,
) -> None:
    """Fill `trials.kept`, which stays empty if the model refuses everything.

    Where the user has given inputs, those decide the branches, and only still tensors are chased.
    """
    vary, own_scope = None, not trials.tally.by_rows
    with contextlib.suppress(Spent):
        vary = _start(trials, guesses, search)
    if vary and search:
        _reach(trials, vary, own_scope, converted, wide_integers)
    if vary and own_scope:
        # This comes last, since an empty row may leave NaN in a model's state.
        trials.lacks_padding = not padding.pad(trials, vary, search)


def _reach(
    trials: Trials, vary: Variations, own_scope: bool, converted: bool, wide_integers: bool
) -> None:
    with contextlib.suppress(Spent):
        for trial in map(trials.attempt, scaling.normalized(trials, vary) if own_scope else ()):
            if trial and trial.is_finite:  # this is the model's own range, however it rounds there
                trials.keep(trial)
        for inputs in vary.with_known_ids() if own_scope else ():
            trials.offer(trials.attempt(inputs), always=True)
        if own_scope and not trials.stateful:
            _usual_ranges(trials, vary)
        for wanted, propose in (
            (converted, edges.of_conversions),
            (wide_integers, edges.of_integers),
        ):
            for trial in propose(trials, vary) if own_scope and wanted else ():
                trials.offer(trial, always=True)
        _fill_gaps(trials, vary, own_scope)
    trials.renew()
    for trial in trials.reserve[:]:
        if trials.adds(trial):
            before = trials.tally
            trials.keep(trial)
            with contextlib.suppress(Spent):
                _add_gentler(trials, vary, before)
    with contextlib.suppress(Spent):
        if own_scope:
            _longer(trials, vary)
            _more_rows(trials, vary)


def _start(trials: Trials, guesses: Sequence[Variations], search: bool) -> Variations | None:
    """Keep two calls that run, with finite answers if any of their size have them."""
    found: tuple[Variations, Trial, Trial] | None = None
    for vary, pair in proposals.acceptable(trials, guesses, search):
        if found and (vary is not found[0] or trials.count > _TRIALS_FOR_FINITE):
            break
        first = trials.attempt(pair[0])
        second = first and trials.attempt(pair[1])
        if first and second:
            finite = first.is_finite and second.is_finite
            found = (vary, first, second) if finite or not found else found
            if finite or not search:
                break
    if found is None:
        return None
    vary, first, second = found
    vary.base = first.inputs
    trials.keep(first)
    trials.keep(second)
    return vary


def _usual_ranges(trials: Trials, vary: Variations) -> None:
    """A fault may need larger values, with nothing in the graph to say so."""
    # Beside other inputs, an integer is often a mask or a length, which has no larger values.
    keys = vary.floats or (vary.integers if len(vary.base) == 1 else [])
    for low, high in ((-8, 8), (0, 255)) if keys else ():
        _offer(trials, vary, vary.in_range(low, high, keys, vary.base), always=True)
    if vary.words and trials.tally.sites.splits_text:
        _offer(trials, vary, vary.sentences(), always=True)


def _fill_gaps(trials: Trials, vary: Variations, branches: bool) -> None:
    score = -1
    while trials.tally.lacks(branches) and trials.tally.score > score:  # a branch may hide more
        score = trials.tally.score
        for inputs in proposals.further(trials, vary):
            _offer(trials, vary, inputs)
            if not trials.tally.lacks(branches):
                return


def _offer(trials: Trials, vary: Variations, inputs: Inputs, always: bool = False) -> None:
    before = trials.tally
    if trials.offer(trials.attempt(inputs), always):
        _add_gentler(trials, vary, before)


def _add_gentler(trials: Trials, vary: Variations, before: Tally) -> None:
    """Give the call that was kept last some company, if it has reached anything new."""
    after, trial = trials.tally, trials.kept[-1]
    if after.score == before.score:
        return

    def reaching(inputs: Inputs) -> Trial | None:
        other = trials.attempt(inputs)
        if other is None:
            return None
        reached, new = before.with_call(other.seen), after.taken - before.taken
        return other if (reached.taken >= new if new else reached.score >= after.score) else None

    gentler = list(proposals.gentler(trial, trials.kept[0], vary, reaching))
    refused = [other for other in gentler if not trials.offer(other, always=True)]
    # A narrow window amplifies the rounding of its input, but there is no other way into it.
    if refused and refused[0] is gentler[0] and refused[0].is_finite:
        trials.keep(refused[0])


def _longer(trials: Trials, vary: Variations) -> None:
    """Keep a call with long sequences or large images, where the signature leaves that open."""
    plain = trials.kept[0]
    for length in _LENGTHS:
        inputs = vary.sized(plain.inputs, 2, length)
        shapes = [shape for shape in shapes_of(inputs) if shape]
        if shapes_of(inputs) == shapes_of(vary.sized(plain.inputs, 2)):
            return
        if sum(map(np.prod, shapes)) <= _VALUES_FOR_LENGTH and trials.offer(
            trials.attempt(inputs), always=True
        ):
            return


def _more_rows(trials: Trials, vary: Variations) -> None:
    """Repeat calls with more rows, or where the batch has a fixed size, with other values."""
    decides, size = bool(trials.tally.decisions), max(1, trials.kept[0].size)
    rows = (
        min(_ROWS_FOR_DECISIONS, _VALUES_FOR_DECISIONS // size)
        if decides
        else min(_ROWS, _VALUES // size)
    )
    drawn = [one.inputs for one in trials.kept[:1] + trials.kept[2:] * decides]
    drawn = [inputs for inputs in drawn if vary.again(inputs) != inputs][:8]
    for inputs in drawn:
        larger = vary.sized(inputs, rows)
        if (
            rows > 3
            and shapes_of(larger) != shapes_of(inputs)
            and trials.offer(trials.attempt(larger), always=True)
        ):
            continue
        for _ in range(min(rows, _CALLS_FOR_DECISIONS // len(drawn)) * decides):
            trials.offer(trials.attempt(vary.again(inputs)), always=True)
