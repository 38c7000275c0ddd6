"""Work out a model's inputs and right answers once, for all the steps that read it."""

from __future__ import annotations

import importlib
import os
import random
from typing import Any, Sequence

import tensorflow as tf

from ... import dataflow, examples, literals, signatures
from ...calls import Call, Rule, read_calls, read_rules, write_calls
from ...graph import Graph, node_name
from ...job import Job, UnfitCall
from ...messages import Answering, Calling, Described, Signature, WrittenCall
from ...tensors import Value

#: A generated string input is drawn from this many different `tf.Example`s.
_EXAMPLES = 16


def describe(job: Job[Calling]) -> Described:
    """Build the calls from the case and the signature. Loads nothing."""
    graph = Graph(signatures.meta_graph(job.inputs["model"], job.args.tags))
    args, found = job.args, signatures.specs(graph.proto)
    calls = build_calls(args.calls, args.signature, graph) if args.calls else []
    rules = _rules(args, found[args.signature], graph) if calls else {}
    if "live" in job.inputs:
        _fill(calls, [call.outputs for call in read_calls(job.inputs["live"])])
    compared = {key for key, rule in rules.items() if not rule.ignore}
    complete = all(call.outputs and compared <= set(call.outputs) for call in calls)
    rankings = any(
        rule.ranking and (rule.ranked_by or call.recorded or key not in call.stated)
        for key, rule in rules.items()
        for call in calls
    )
    write_calls(os.path.join(job.output, "calls"), calls, rules)
    return Described(found, complete, rankings)


def answer(job: Job[Answering]) -> None:
    """Take the missing references from a fresh load on the writer."""
    calls = read_calls(job.inputs["calls"])
    found = answers(job, calls)
    job.phase("compare")
    _fill(calls, found)
    write_calls(os.path.join(job.output, "calls"), calls, read_rules(job.inputs["calls"]))


def answers(job: Job[Answering], calls: list[Call]) -> list[dict[str, Value]]:
    """The module of each step that is a loader has a function of this name."""
    loader = importlib.import_module(f"{__package__}.{job.args.loader}")
    return list(loader.answers(job, calls))


def build_calls(written: Sequence[WrittenCall], name: str, graph: Graph) -> list[Call]:
    """The case's calls as tensors. A generated input that the model parses gets `tf.Example`s."""
    specs = signatures.pick(signatures.specs(graph.proto), name)
    signature, made = graph.signatures[name], {}
    strings = [key for key, spec in specs.inputs.items() if spec.dtype == "string"]
    features = examples.parsed_features(graph, signature) if strings else {}
    chance = random.Random(0)

    def draw(dtype: str) -> Any:
        if dtype == "string":
            return literals.WORDS[int(chance.random() * len(literals.WORDS))]
        return chance.random() * 2 - 1 if dtype == "float32" else int(chance.random() * 2)

    for key in sorted(strings):
        parsed = features.get(node_name(signature.inputs[key].name))
        if parsed is not None:
            made[key] = [
                examples.serialize(tf.train.Example(), parsed, draw) for _ in range(_EXAMPLES)
            ]
    return literals.build_calls(written, specs, made)


def _rules(args: Calling, signature: Signature, graph: Graph) -> dict[str, Rule]:
    name, wanted, specs = args.signature, args.rules, signature.outputs
    for key in {*wanted, *(rule.ranked_by for rule in wanted.values())} - {None, *specs}:
        raise UnfitCall(f"`outputs`: the signature has no output '{key}'; it gives {sorted(specs)}")
    rules = {}
    for key, trace in dataflow.trace_outputs(graph, graph.signatures[name]).items():
        rule = rules[key] = Rule(args.tolerance, **(vars(wanted[key]) if key in wanted else {}))
        rule.shape, rule.bits = specs[key].shape, trace.bits
        rule.random, rule.random_shape, rule.seeded = trace.random, trace.random_shape, trace.seeded
        exact = specs[key].dtype.startswith(("int", "uint", "string"))
        if trace.ranking and exact and not (rule.random or rule.ignore):
            rule.ranking, rule.bits = list(trace.ranking[:2]), trace.ranking[2]
    return rules


def _fill(calls: list[Call], answers: list[dict[str, Value]]) -> None:
    for call, outputs in zip(calls, answers):
        call.outputs = {**outputs, **call.outputs}
