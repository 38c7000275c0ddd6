"""Work out a model's inputs and right answers once, for all the steps that read it."""

from __future__ import annotations

import importlib
import os
import shutil
from typing import Any, Sequence

from ... import calling, dataflow, literals, signatures
from ...calls import Call, Rule, read_calls, read_rules, write_calls
from ...formats import FORMATS, SAVED_MODEL
from ...graph import Graph
from ...job import Job, UnfitCall
from ...messages import Answering, Calling, CaseFunction, Described, Signature, WrittenCall
from ...tensors import Value
from . import datasets, strings
from .keras_load import COMPILES


def describe(job: Job[Calling]) -> Described:
    """Build the calls from the case and the signature. A SavedModel is not loaded for this."""
    args = job.args
    if job.model.format == SAVED_MODEL.name:
        graph = outline(job)
    elif args.calls:
        calling.set_up(job)
        job.phase("load")
        graph = outline(job)
        job.phase("compare")
    else:
        write_calls(os.path.join(job.output, "calls"), [], {})
        return Described({}, complete=True, rankings=False)
    live = read_calls(job.inputs["live"]) if "live" in job.inputs else []
    calls = build_calls(job, args.calls, graph) if args.calls else []
    _fill(calls, [call.outputs for call in live])
    return settle(job, graph, calls)


def settle(job: Job[Calling | CaseFunction], graph: Graph, calls: list[Call]) -> Described:
    """Write the calls with the rule for each output, and say what they still lack."""
    found = signatures.specs(graph.proto)
    rules = _rules(job, found[job.args.signature], graph) if calls else {}
    compared = {key for key, rule in rules.items() if not rule.ignore}
    complete = all(call.outputs and compared <= set(call.outputs) for call in calls)
    rankings = any(
        rule.ranking and (rule.ranked_by or call.recorded or key not in call.stated)
        for key, rule in rules.items()
        for call in calls
    )
    _write(os.path.join(job.output, "calls"), calls, rules, job.scratch)
    return Described(found, complete, rankings, len(calls))


def answer(job: Job[Answering]) -> None:
    """Take the missing references from a fresh load on the writer."""
    calls = read_calls(job.inputs["calls"])
    found = answers(job, calls)
    job.phase("compare")
    _fill(calls, found)
    given = job.inputs["calls"]
    _write(os.path.join(job.output, "calls"), calls, read_rules(given), given)


def loader(name: str) -> Any:
    """A loader's module. It has `load`, and `outline` if its format is not a SavedModel."""
    return importlib.import_module(f"{__package__}.{name}")


def answers(job: Job[Answering], calls: list[Call]) -> list[dict[str, Value]]:
    return calling.answers(job, loader(job.args.loader).load(job), calls)


def outline(job: Job[Any]) -> Graph:
    """The model as a meta graph with signatures, whatever its format."""
    if job.model.format == SAVED_MODEL.name:
        return Graph(signatures.meta_graph(job.inputs["model"], job.args.tags))
    return Graph(loader(FORMATS[job.model.format].loader).outline(job))


def build_calls(job: Job[Any], written: Sequence[WrittenCall], graph: Graph) -> list[Call]:
    """The case's calls as tensors. Those of a dataset wait on disk until they are used."""
    specs = signatures.pick(signatures.specs(graph.proto), job.args.signature)
    signature, plain = graph.signatures[job.args.signature], [c for c in written if not c.dataset]
    made = strings.likely_values(graph, signature, specs) if plain else {}
    calls = literals.build_calls(plain, specs, made)
    for dataset in (call.dataset for call in written if call.dataset):
        folder = os.path.join(job.scratch, dataset.role)
        write_calls(folder, datasets.batches(job, dataset, graph, specs), {})
        calls += read_calls(folder)
    return calls


def _write(folder: str, calls: list[Call], rules: dict[str, Rule], earlier: str) -> None:
    write_calls(folder, calls, rules)
    if os.path.exists(os.path.join(earlier, COMPILES)):
        shutil.copyfile(os.path.join(earlier, COMPILES), os.path.join(folder, COMPILES))


def _rules(job: Job[Calling | CaseFunction], signature: Signature, graph: Graph) -> dict[str, Rule]:
    args, wanted, specs = job.args, job.args.rules, signature.outputs
    for key in {*wanted, *(rule.ranked_by for rule in wanted.values())} - {None, *specs}:
        raise UnfitCall(f"`outputs`: the signature has no output '{key}'; it gives {sorted(specs)}")
    rules = {}
    for key, trace in dataflow.trace_outputs(graph, graph.signatures[args.signature]).items():
        rule = rules[key] = Rule(args.tolerance, **(vars(wanted[key]) if key in wanted else {}))
        rule.shape, rule.bits = specs[key].shape, trace.bits
        rule.random, rule.random_shape, rule.seeded = trace.random, trace.random_shape, trace.seeded
        exact = specs[key].dtype.startswith(("int", "uint", "string"))
        can_probe = job.model.format == SAVED_MODEL.name
        if trace.ranking and exact and can_probe and not (rule.random or rule.ignore):
            rule.ranking, rule.bits = list(trace.ranking[:2]), trace.ranking[2]
    return rules


def _fill(calls: list[Call], answers: list[dict[str, Value]]) -> None:
    for call, outputs in zip(calls, answers):
        call.outputs = {**outputs, **call.outputs}
