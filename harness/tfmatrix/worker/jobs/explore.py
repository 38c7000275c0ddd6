"""Find, on the baseline, calls that reach all of a signature, and measure how far they reach."""

from __future__ import annotations

import functools
import time
import traceback
from dataclasses import replace
from typing import Any, NamedTuple, Sequence

import tensorflow as tf

from ..coverage import state
from ..coverage.search import find_calls
from ..coverage.sites import Sites
from ..coverage.tables import known_ids
from ..coverage.tally import Seen, Tally
from ..coverage.trials import Trials
from ..coverage.variations import Example, Inputs, Variations
from ..data import examples, literals
from ..data.calls import Call, Caller, Rule
from ..formats import FORMATS, FROZEN_GRAPH, SAVED_MODEL
from ..graphs.dataflow import Flow
from ..graphs.graph import Graph, node_name
from ..job import Job, NothingCompared, module_named
from ..messages import Exercise, Explored, Exploring, Tap, WrittenCall
from ..tensorflow import signatures, strings
from . import prepare

#: The user's data runs under probes for no longer than this. The steps then run all of it.
_SECONDS_FOR_DATA = 60
#: A range of pixels is tried on so many batches.
_TRIED_BATCHES = 16
_UNPADDED = "its mask with a row that is all padding, since the search ended early"


def run(job: Job[Exploring]) -> Explored:
    graph = prepare.read_outline(job)
    flows = {name: Flow(graph, graph.signatures[name]) for name in job.args.supplies}
    mutable = {handle for flow in flows.values() for handle in flow.written}
    if mutable:
        flows = {name: Flow(graph, graph.signatures[name], mutable) for name in flows}
    loaders = [FORMATS[job.model.format].module]
    if job.model.format == SAVED_MODEL.name:
        loaders.insert(bool(graph.proto.object_graph_def.nodes), FROZEN_GRAPH.module)
    job.phase("call")
    for loader in loaders:
        try:
            explorer = _Explorer(job, graph, flows, module_named(loader))
            found, failure = explorer.explore(), explorer.refusal
            if found:
                return found
        except Exception as error:  # the steps meet it too, unless a probe of ours is the cause
            traceback.print_exc()
            failure = f"{type(error).__name__}: {error}"
    raise NothingCompared(failure)


class _Found(NamedTuple):
    """One signature's calls, with their coverage."""

    supplied: list[WrittenCall]
    generated: list[WrittenCall]
    tally: Tally
    lacks_padding: bool = False

    @property
    def calls(self) -> list[WrittenCall]:
        return [*self.supplied, *self.generated]


class _Explorer:
    """Explores a signature, and the others that write its state, through one loader."""

    def __init__(
        self, job: Job[Exploring], graph: Graph, flows: dict[str, Flow], loader: Any
    ) -> None:
        self._job, self._graph, self._flows, self._loader = job, graph, flows, loader
        self._name, self._supplies = job.args.signature, job.args.supplies
        self._writers = state.writers_for(self._name, flows)
        visible = loader.visible_in(job) if hasattr(loader, "visible_in") else lambda _: True
        names = (self._name, *self._writers)
        self._sites = {name: Sites(graph, name, flows[name], visible) for name in names}
        self._rules = {name: prepare.rules_for(job, graph, name) for name in names}
        for rule in self._rules[self._name].values():
            rule.tolerance = job.args.tolerance
        for name in self._writers:  # their own cells compare their outputs
            self._rules[name] = {key: Rule(ignore=True) for key in self._rules[name]}
        self._seen: Seen | None = None
        self._warm_up_error: str | None = None
        self._idle: list[int] = []
        self.refusal = ""
        self._caller = self._load()

    def explore(self) -> Explored | None:
        found = self._find(self._name)
        if not found.calls:
            return None
        exercise, tallies = Exercise(), {self._name: found.tally}
        if self._writers or self._flows[self._name].written:
            exercise, tallies = self._exercise(found.calls)
        tally = tallies.pop(self._name)
        # One row of the user's, which nothing can be compared with, is taken as it is.
        unmoved = tally.unmoved if tally.varied or not found.supplied else []
        # A decision shows a fault only where it flips, and its scores show it everywhere.
        decisions = [] if tally.by_rows else sorted(tally.decisions)
        lasting = getattr(self._loader, "KEEPS_NAMES", True)
        steps = tally.last_moving([*unmoved, *decisions] if lasting else [])
        branches = tally.branches(but={node for step in steps.values() for node in step.between})
        for other in tallies.values():
            branches.update({} if other.by_rows else other.branches())
        missed = [branch.words for branch, taken in branches.items() if not taken]
        missed += [_UNPADDED] * found.lacks_padding
        taps = {key: step.tap for key, step in steps.items()}
        exercise = replace(exercise, unmoved=unmoved, taps=taps)
        about = len(branches) + found.lacks_padding, missed, self._warm_up_error
        return Explored(
            found.generated, exercise, *about, tally.serves_up_to(taps.values()), self._idle
        )

    def _load(self) -> Caller:
        def report(tap: Tap, value: Any) -> None:
            if self._seen:
                self._seen.report(tap, value)

        taps = {tap for sites in self._sites.values() for tap in sites.taps}
        caller: Caller = self._loader.watch(self._job.aside(), taps, report, False)
        return caller

    def _observe(self, name: str, tally: Tally, call: Call, guarded: bool = False) -> Seen:
        call = Call(dict(call.inputs), signature=name if name != self._name else "")
        self._seen = seen = Seen(tally, call, guarded)
        try:
            seen.outputs = self._caller(call)
        finally:
            self._seen = None
        return seen

    def _new_tally(self, name: str) -> Tally:
        return Tally(self._sites[name], self._rules[name], bool(self._supplies[name].given))

    def _run(self, name: str, calls: Sequence[Call], tallies: dict[str, Tally]) -> None:
        """Make the calls, until there is nothing left for them to reach."""
        deadline = time.monotonic() + _SECONDS_FOR_DATA
        for call in (one for last in calls for one in (*last.before, last)):
            own = call.signature or name
            tallies[own] = tallies[own].with_call(self._observe(own, tallies[own], call))
            if not any(tally.lacks(branches=True) for tally in tallies.values()):
                return
            if tallies[name].by_rows and time.monotonic() > deadline:
                return

    def _build(self, name: str, calls: Sequence[WrittenCall]) -> list[Call]:
        return prepare.build_calls(self._job, calls, self._graph, name)

    def _idle_ranges(self, given: Sequence[WrittenCall]) -> list[int]:
        """The guessed ranges of pixels that the model refuses, or that another range outdoes."""
        moved: dict[str, dict[int, set[str]]] = {}
        for index, call in enumerate(given):
            if call.dataset and call.dataset.is_a_guess:
                tallies = {self._name: self._new_tally(self._name)}
                try:
                    self._run(self._name, self._build(self._name, [call])[:_TRIED_BATCHES], tallies)
                    keys = {"", *tallies[self._name].keys} - {*tallies[self._name].unmoved}
                except Exception:
                    traceback.print_exc()
                    keys = set()
                moved.setdefault(call.dataset.role, {})[index] = keys
        ranges = ((i, keys, own.values()) for own in moved.values() for i, keys in own.items())
        return [index for index, keys, all_ in ranges if any(keys < other for other in all_)]

    def _find(self, name: str) -> _Found:
        supply, signature = self._supplies[name], self._graph.signatures[name]
        supplied, tallies = list(supply.given), {name: self._new_tally(name)}
        if name == self._name:
            self._idle = self._idle_ranges(supply.given)
            supplied = [call for index, call in enumerate(supplied) if index not in self._idle]
        self._run(name, self._build(name, supplied), tallies)
        tally = tallies[name]
        try:
            for call in self._build(name, supply.warm_ups):
                tally = tally.with_call(self._observe(name, tally, call))
            supplied += supply.warm_ups
        except Exception as error:
            tally = tallies[name]
            if name == self._name:
                self._warm_up_error = f"{type(error).__name__}: {error}"
        if supply.given and not tally.lacks(branches=False):
            return _Found(supplied, [], tally)
        specs = signatures.specs(self._graph.proto)[name]
        made = strings.likely_values(self._graph, signature, specs)

        def build(inputs: Inputs) -> Call:
            return literals.build_calls([WrittenCall(inputs)], specs, made)[0]

        run = functools.partial(self._observe, name, guarded=True)
        trials = Trials(build, run, tally, self._rules[name], bool(self._flows[name].written))
        about = specs.inputs, self._examples(signature), self._sites[name].sized_by_values
        pairs = ([dict(call.inputs or {}) for call in pair] for pair in supply.guesses)
        ids = known_ids(self._graph, supply.known_ids)
        guesses, args = [Variations(pair, *about, ids) for pair in pairs], self._job.args
        find_calls(trials, guesses, args.search, args.converted, args.wide_integers)
        self.refusal = trials.first_error
        adds = (trials.tally.taken, trials.tally.moved) != (tally.taken, tally.moved)
        kept = [WrittenCall(inputs) for inputs, _ in trials.kept if adds or not supply.given]
        return _Found(supplied, kept, trials.tally, trials.lacks_padding)

    def _examples(self, signature: Any) -> dict[str, Example]:
        parsed = examples.parsed_features(self._graph, signature)
        decodes = examples.DECODERS.keys() & self._graph.ops_of(signature)
        return {
            key: functools.partial(_example, parsed[node_name(info.name)])
            for key, info in signature.inputs.items()
            if node_name(info.name) in parsed and not decodes
        }

    def _exercise(self, calls: Sequence[WrittenCall]) -> tuple[Exercise, dict[str, Tally]]:
        """The search has left state behind, so the coverage is measured again on a fresh load."""
        found = ((name, self._find(name).calls) for name in self._writers)
        writers = [(name, theirs) for name, theirs in found if theirs]
        built = [(name, self._build(name, theirs)) for name, theirs in writers]
        own, writes = self._build(self._name, calls), bool(self._flows[self._name].written)
        supplies = {name: self._supplies[name] for name, _ in writers}
        preceding = state.preceding(self._supplies[self._name], supplies)
        counts = any(sites.counts_to_a_limit for sites in self._sites.values())
        lengths = state.TURNS[-1:] if counts else state.TURNS
        tried = []
        for turns in lengths if self._job.args.search else state.TURNS[:1]:
            exercise = Exercise(turns=turns, writes=writes, writers=writers, preceding=preceding)
            tallies = {name: self._new_tally(name) for name in (self._name, *dict(writers))}
            self._caller = self._load()
            self._run(self._name, state.exercised(own, built, exercise), tallies)
            tried.append((exercise, tallies))
            if not any(tally.lacks(branches=not tally.by_rows) for tally in tallies.values()):
                break
        return max(tried, key=lambda one: sum(tally.score for tally in one[1].values()))


def _example(features: Sequence[examples.Feature], draw: Any) -> bytes:
    return examples.serialize(tf.train.Example(), features, draw)
