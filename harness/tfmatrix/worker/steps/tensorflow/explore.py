"""Find, on the baseline, calls that reach all of a signature, and measure how far they reach."""

from __future__ import annotations

import functools
import traceback
from dataclasses import replace
from typing import Any, Sequence

import tensorflow as tf

from ... import examples, literals, signatures
from ...calls import Call, Caller
from ...coverage import state
from ...coverage.search import Search, is_a_decision
from ...coverage.sites import Sites
from ...coverage.tally import STILL, Seen, Tally
from ...coverage.variations import Example, Inputs, Variations
from ...dataflow import Flow
from ...formats import FORMATS, SAVED_MODEL
from ...graph import Graph, node_name
from ...job import Job, UnfitCall
from ...messages import Exercise, Explored, Exploring, Tap, WrittenCall
from . import prepare, strings


def run(job: Job[Exploring]) -> Explored:
    graph = prepare.read_outline(job)
    flows = {name: Flow(graph, graph.signatures[name]) for name in job.args.supplies}
    mutable = {handle for flow in flows.values() for handle in flow.written}
    if mutable:
        flows = {name: Flow(graph, graph.signatures[name], mutable) for name in flows}
    loaders = [FORMATS[job.model.format].loader]
    if job.model.format == SAVED_MODEL.name:
        loaders = ["load", "session"] if graph.proto.object_graph_def.nodes else ["session", "load"]
    job.phase("call")
    # If the model does not run with probes, it may without them. No branch is then seen to run.
    for probed, loader in ((probed, loader) for probed in (True, False) for loader in loaders):
        try:
            return _Explorer(job, graph, flows, prepare.loader(loader), probed).explore()
        except UnfitCall:
            raise
        except Exception as error:
            traceback.print_exc()
            failure = error
            if probed and loader == loaders[-1] and isinstance(error, _NothingRuns) and error.plain:
                break
    raise failure


class _NothingRuns(Exception):
    """The model loads, and refuses every call. With `plain`, no probe can be the cause."""

    def __init__(self, plain: bool) -> None:
        super().__init__("the model refused every input that was tried")
        self.plain = plain


class _Explorer:
    """Explores a signature, and the others that write its state, through one loader."""

    def __init__(
        self, job: Job[Exploring], graph: Graph, flows: dict[str, Flow], loader: Any, probed: bool
    ) -> None:
        self._job, self._graph, self._flows, self._loader = job, graph, flows, loader
        self._name = job.args.signature
        self._writers = state.writers_for(self._name, flows)
        visible = getattr(loader, "visible_in", lambda _: lambda _: True)(job)
        names = (self._name, *self._writers)
        self._sites = {name: Sites(graph, name, flows[name], visible) for name in names}
        self._taps = {tap for sites in self._sites.values() for tap in sites.taps if probed}
        self._rules = {name: prepare.rules_for(job, graph, name) for name in names}
        self._seen: Seen | None = None
        self._warm_up_error: str | None = None
        self._caller = self._load()

    def explore(self) -> Explored:
        supply = self._job.args.supplies[self._name]
        supplied, found, tally, outputs = self._find(self._name)
        if not (supplied or found):
            raise _NothingRuns(plain=not self._taps)
        exercise = Exercise()
        if self._writers or self._flows[self._name].written:
            exercise, tally = self._exercise([*supplied, *found])
        sites = self._sites[self._name]
        # One row of the user's, which nothing can be compared with, is taken as it is.
        still = [k for k in tally.keys if k in sites.fed and tally.moved[k] == STILL]
        unmoved = still if tally.varied or not supplied else []
        decisions = [
            k
            for k in sites.fed & {*outputs, *tally.keys}
            if not supply.given and k in tally.keys and is_a_decision(outputs[k])
        ]
        steps = {
            key: next((s for s in sites.last_steps[key] if tally.moved[s.tap] != STILL), None)
            for key in sorted({*unmoved, *decisions})
            if getattr(self._loader, "KEEPS_NAMES", True)
        }
        taps = {key: step.tap for key, step in steps.items() if step}
        passed_over = {
            node for key in unmoved for step in [steps.get(key)] if step for node in step.between
        }
        # A clamp is a branch only where it holds something back.
        branches = [b for b in sites.branches if b.choice is not None or b not in tally.taken]
        branches = [b for b in branches if b.node not in passed_over]
        missed = [branch.words for branch in branches if branch not in tally.taken]
        exercise = replace(exercise, unmoved=unmoved, taps=taps)
        return Explored(found, exercise, len(branches), missed, self._warm_up_error)

    def _load(self) -> Caller:
        def report(tap: Tap, value: Any) -> None:
            if self._seen:
                self._seen.report(tap, value)

        caller: Caller = self._loader.watch(self._job.aside(), self._taps, report, False)
        return caller

    def _observe(self, name: str, guarded: bool, tally: Tally, call: Call) -> Seen:
        for earlier in call.before:
            self._caller(earlier)
        call = Call(dict(call.inputs), signature=name if name != self._name else "")
        self._seen = seen = Seen(tally, call, guarded)
        try:
            seen.outputs = self._caller(call)
        finally:
            self._seen = None
        return seen

    def _tally(self, name: str, calls: Sequence[Call], tally: Tally | None = None) -> Tally:
        by_rows = bool(self._job.args.supplies[name].given)
        tally = tally or Tally(self._sites[name], self._rules[name], by_rows)
        for call in calls:
            seen = self._observe(name, False, tally, call)
            tally, self._outputs = tally.with_call(seen), seen.outputs
        return tally

    def _build(self, name: str, calls: Sequence[WrittenCall]) -> list[Call]:
        return prepare.build_calls(self._job, calls, self._graph, name)

    def _find(
        self, name: str
    ) -> tuple[list[WrittenCall], list[WrittenCall], Tally, dict[str, Any]]:
        """The supplied calls that run, those that were found, their coverage, and one's outputs."""
        supply, signature = self._job.args.supplies[name], self._graph.signatures[name]
        supplied, self._outputs = list(supply.given), {}
        tally = self._tally(name, self._build(name, supplied))
        try:
            tally = self._tally(name, self._build(name, supply.warm_ups), tally)
            supplied += supply.warm_ups
        except Exception as error:
            if name == self._name:
                self._warm_up_error = f"{type(error).__name__}: {error}"
        if supply.given and not tally.lacks(branches=False):
            return supplied, [], tally, self._outputs
        specs = signatures.specs(self._graph.proto)[name]
        made = strings.likely_values(self._graph, signature, specs)

        def build(inputs: Inputs) -> Call:
            return literals.build_calls([WrittenCall(inputs)], specs, made)[0]

        stateful = bool(self._flows[name].written)
        run = functools.partial(self._observe, name, True)
        search = Search(build, run, tally, self._rules[name], stateful)
        pairs = [[dict(call.inputs or {}) for call in pair] for pair in supply.guesses]
        guesses = [Variations(pair, specs.inputs, self._examples(signature)) for pair in pairs]
        search.find(guesses, pairs, self._job.args.search)
        if supply.given and search.tally.score == tally.score:
            return supplied, [], search.tally, self._outputs
        found = [WrittenCall(inputs) for inputs, _ in search.kept]
        return supplied, found, search.tally, search.kept[0][1].outputs if found else self._outputs

    def _examples(self, signature: Any) -> dict[str, Example]:
        parsed = examples.parsed_features(self._graph, signature)
        decodes = examples.DECODERS.keys() & self._graph.ops_of(signature)
        return {
            key: functools.partial(_example, parsed[node_name(info.name)])
            for key, info in signature.inputs.items()
            if node_name(info.name) in parsed and not decodes
        }

    def _exercise(self, calls: Sequence[WrittenCall]) -> tuple[Exercise, Tally]:
        """The search has left state behind, so the coverage is measured again on a fresh load."""
        found = [
            (name, [*own, *new]) for name in self._writers for own, new, *_ in [self._find(name)]
        ]
        writers = [(name, theirs) for name, theirs in found if theirs]
        built = [(name, self._build(name, theirs)) for name, theirs in writers]
        own, best = self._build(self._name, calls), None
        for turns in state.TURNS if self._job.args.search else state.TURNS[:1]:
            exercise = Exercise(
                turns=turns, writes=bool(self._flows[self._name].written), writers=writers
            )
            self._caller = self._load()
            tally = self._tally(self._name, state.exercised(own, built, exercise))
            if best is None or tally.score > best[1].score:
                best = exercise, tally
            if not tally.lacks(branches=not tally.by_rows):
                break
        assert best is not None
        return best


def _example(features: Sequence[examples.Feature], draw: Any) -> bytes:
    return examples.serialize(tf.train.Example(), features, draw)
