"""Not a step: settle an artifact's inputs and reference once, for all the steps that read it."""

from __future__ import annotations

import os
import random
from typing import Any

import tensorflow as tf

from .. import calling, dataflow, examples, literals, signatures
from ..calls import Call, Rule, read_calls, read_rules, write_calls
from ..graph import Graph, node_name
from ..job import Job, UnfitCall
from ..tensors import Value
from . import session

#: A generated string input is drawn from this many different `tf.Example`s.
_EXAMPLES = 16


def describe(job: Job) -> None:
    """Build the calls from the case and the signature. Loads nothing."""
    graph = Graph(signatures.meta_graph(job.inputs["model"], job.args["tags"]))
    job.data["signatures"] = signatures.specs(graph.proto)
    calls = build_calls(job, graph) if job.args["calls"] else []
    rules = _rules(job, graph) if calls else {}
    if "live" in job.inputs:
        _fill(calls, [call.outputs for call in read_calls(job.inputs["live"])])
    compared = {key for key, rule in rules.items() if not rule.ignore}
    job.data["complete"] = all(call.outputs and compared <= set(call.outputs) for call in calls)
    job.data["rankings"] = any(
        rule.ranking and (rule.ranked_by or call.recorded or key not in call.stated)
        for key, rule in rules.items()
        for call in calls
    )
    write_calls(os.path.join(job.output, "calls"), calls, rules)


def answer(job: Job) -> None:
    """Take the missing references from a fresh load on the writer."""
    calls = read_calls(job.inputs["calls"])
    if job.args["loader"] == "session":
        answers = session.answers(job, calls)
    else:
        model = calling.load(job, "load")
        job.phase("call")
        answers = calling.call_all(job, calling.signature_of(model, job), calls)
    job.phase("compare")
    _fill(calls, answers)
    write_calls(os.path.join(job.output, "calls"), calls, read_rules(job.inputs["calls"]))


def build_calls(job: Job, graph: Graph) -> list[Call]:
    """The case's calls as tensors. A generated input that the model parses gets `tf.Example`s."""
    specs = signatures.pick(signatures.specs(graph.proto), job.args["signature"])
    signature = graph.signatures[job.args["signature"]]
    strings = [key for key, spec in specs["inputs"].items() if spec.get("dtype") == "string"]
    features = examples.parsed_features(graph, signature) if strings else {}
    chance = random.Random(0)

    def draw(dtype: str) -> Any:
        if dtype == "string":
            return literals.WORDS[int(chance.random() * len(literals.WORDS))]
        return chance.random() * 2 - 1 if dtype == "float32" else int(chance.random() * 2)

    for key in sorted(strings):
        parsed = features.get(node_name(signature.inputs[key].name))
        if parsed is not None:
            made = [examples.serialize(tf.train.Example(), parsed, draw) for _ in range(_EXAMPLES)]
            specs["inputs"][key]["strings"] = made
    return literals.build_calls(job.args["calls"], specs)


def _rules(job: Job, graph: Graph) -> dict[str, Rule]:
    name, wanted = job.args["signature"], job.args["rules"]
    specs = job.data["signatures"][name]["outputs"]
    for key in {*wanted, *(rule["ranked_by"] for rule in wanted.values())} - {None, *specs}:
        raise UnfitCall(f"`outputs`: the signature has no output '{key}'; it gives {sorted(specs)}")
    rules = {}
    for key, trace in dataflow.trace_outputs(graph, graph.signatures[name]).items():
        rule = rules[key] = Rule(job.args["tolerance"], **wanted.get(key, {}))
        rule.shape, rule.bits = specs[key].get("shape"), trace.bits
        rule.random, rule.random_shape, rule.seeded = trace.random, trace.random_shape, trace.seeded
        exact = specs[key].get("dtype", "").startswith(("int", "uint", "string"))
        if trace.ranking and exact and not (rule.random or rule.ignore):
            rule.ranking, rule.bits = list(trace.ranking[:2]), trace.ranking[2]
    return rules


def _fill(calls: list[Call], answers: list[dict[str, Value]]) -> None:
    for call, outputs in zip(calls, answers):
        call.outputs = {**outputs, **call.outputs}
