"""Find which candidates nearly tie in a model's top-k or argmax.

The indices alone cannot tell a near-tie from a wrong answer, and even their scores do not show the
candidate that just missed the list. So a copy of the model gets a probe in front of the op. The
probe reads all the scores, and lets only the next k candidates through on each further call.
"""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any

import numpy as np
import tensorflow as tf

from ..compare import difference, ties
from ..data.calls import Call, Rule, answers_to, read_calls, read_rules, write_calls
from ..data.tensors import Tensor, Value, parts_of
from ..graphs.graph import MAIN
from ..job import Job, module_named
from ..messages import Probing
from ..tensorflow import probes


def run(job: Job[Probing]) -> None:
    calls, rules = (
        read_calls(job.inputs["calls"]),
        read_rules(job.inputs["calls"], job.args.tolerance),
    )
    calls, original = [replace(call, drawn=()) for call in calls], job.inputs["model"]
    sites = sorted({tuple(rule.ranking) for rule in rules.values() if rule.ranking})
    for function, node in sites:
        job.inputs["model"], probe = original, _Probe(function, node)
        probes.use_edited_copy(job, probe.insert)
        ranked = {key: rule for key, rule in rules.items() if rule.ranking == [function, node]}
        _rank(job, calls, ranked, probe)
    job.phase("compare")
    found = (Call({}, candidates=c.candidates, candidate_scores=c.candidate_scores) for c in calls)
    write_calls(os.path.join(job.output, "runners_up"), found)


def _rank(job: Job[Probing], calls: list[Call], rules: dict[str, Rule], probe: _Probe) -> None:
    tolerance = max(difference.coarse_tolerance(rule, "float64") for rule in rules.values())
    rounds: list[list[dict[str, Value]]] = []
    needed = 1
    while len(rounds) < needed:
        probe.round, probe.seen = len(rounds), []
        # Each round has a new load, since a call may change the variables.
        caller = module_named(job.args.runtime).load(job)
        job.phase("call")
        rounds.append([{key: one[key] for key in rules} for one in answers_to(calls, caller)])
        if len(probe.seen) != len(calls):
            return  # the op runs more than once in a call, so its rows cannot be told apart
        needed = max(_rounds_needed(scores, k, tolerance) for scores, k in probe.seen)
    for i, (call, (scores, k)) in enumerate(zip(calls, probe.seen)):
        for key in rules:
            given = [parts_of(one[i][key])[0] for one in rounds]
            if k and all(part.array.size == len(scores) * k for part in given):
                table = np.concatenate([part.array.reshape(-1, k) for part in given], 1)
                width = min(table.shape[1], scores.shape[1])
                best, their_scores = table[:, :width], Tensor("float64", scores[:, :width])
                call.candidates = {**call.candidates, key: Tensor(given[0].dtype, best)}
                call.candidate_scores = {**call.candidate_scores, key: their_scores}


def _rounds_needed(scores: Any, k: int, tolerance: float) -> int:
    """Enough rounds of k candidates to see all that tie with the last of the first k."""
    if not k or not scores.size:
        return 1
    with np.errstate(invalid="ignore"):
        tied = scores[:, k - 1 : k] - scores[:, k:] <= ties.tie_limits(scores, tolerance)[:, k:]
    return 1 + -(-int(tied.sum(1).max()) // k)


class _Probe:
    """A Python function between a ranking op and its scores."""

    def __init__(self, function: str, name: str) -> None:
        self._function, self._name = function, name
        self.round = 0
        #: For each time that the op ran: each row's best scores in order, and the op's k.
        self.seen: list[tuple[Any, int]] = []
        self._op = ""

    def __call__(self, scores: Any, argument: Any) -> Any:
        k, axis = (int(argument), -1) if self._op == "TopKV2" else (1, int(argument))
        sign = -1 if self._op == "ArgMin" else 1
        moved = np.moveaxis(scores, axis, -1)
        if not moved.size or not k:
            self.seen.append((np.zeros([0, 0]), 0))
            return scores
        rows = moved.reshape(-1, moved.shape[-1])
        best = ties.best_first(rows if sign > 0 else -rows, ties.DEPTH * k)
        self.seen.append((sign * np.take_along_axis(rows, best, 1).astype("float64"), k))
        chosen = best[:, self.round * k : (self.round + 1) * k]
        masked = np.full(rows.shape, -sign * np.inf, scores.dtype)
        np.put_along_axis(masked, chosen, np.take_along_axis(rows, chosen, 1), 1)
        return np.ascontiguousarray(np.moveaxis(masked.reshape(moved.shape), -1, axis))

    def insert(self, graph: Any) -> None:
        """Have the probe feed its node."""
        probes.without_xla(graph)
        nodes = probes.scopes_of(graph)[self._function]
        node = next(node for node in nodes if node.name == self._name)
        self._op = node.op
        counted_in = node.attr["Tidx"].type if "Tidx" in node.attr else tf.int32
        if node.op == "TopKV2":
            counted_in = node.attr["Tk"].type if "Tk" in node.attr else tf.int32
        added, dtype = nodes.add(), node.attr["T"].type
        added.CopyFrom(probes.python_node(self.__call__, [dtype, counted_in], dtype))
        added.input[:] = node.input[:2]
        node.input[0] = added.name if self._function == MAIN else f"{added.name}:output:0"
