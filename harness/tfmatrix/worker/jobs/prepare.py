"""Build a model's calls, and the rule for each of its outputs, once for all the steps."""

from __future__ import annotations

import os
import shutil
from dataclasses import replace
from typing import Any, Sequence

from ..coverage import state
from ..data import datasets, draws, literals
from ..data.calls import Call, Rule, merged, read_answers, write_calls
from ..data.tensors import Tensor
from ..formats import FORMATS, KERAS, SAVED_MODEL, TFLITE, tflite_file
from ..graphs import dataflow
from ..graphs.graph import Graph
from ..job import Job, UnfitCall, module_named
from ..messages import Calling, CaseFunction, Described, Exercise, Signature, WrittenCall, tap_key
from ..runtimes import keras_load
from ..runtimes.keras_load import COMPILES
from ..tensorflow import calling, signatures, strings

#: A random output is drawn again and again in so many batches of a dataset, and other calls.
_DRAWN_BATCHES, _DRAWN_CALLS = 8, 32


def describe(job: Job[Calling]) -> Described:
    """Build the calls from the case and the signature. A SavedModel is not loaded for this."""
    args = job.args
    if args.gradients:
        return _describe_gradients(job)
    if job.model.format != SAVED_MODEL.name and not args.calls:
        write_calls(os.path.join(job.output, "calls"), [], {})
        return Described({}, complete=True, rankings=False)
    graph = read_outline(job)
    live = read_answers(job.inputs["live"]) if "live" in job.inputs else []
    calls = build_calls(job, args.calls, graph) if args.calls else []
    for call, answer in zip(calls, live):
        call.outputs = merged(call.outputs, answer)
    # Images count once, in however many ranges they are tried.
    batches = {(call.file, call.first_row): call.rows for call in calls if call.file}
    rows = sum(batches.values()) + sum(_rows(call) for call in calls if not call.file)
    if calls and args.exercise:
        writers = [(n, build_calls(job, theirs, graph, n)) for n, theirs in args.exercise.writers]
        calls = state.exercised(calls, writers, args.exercise)
    count = len(calls)
    if calls and args.predict:
        calls = keras_load.in_each_form(job, calls)
    return replace(settle(job, graph, calls), calls=count, rows=rows)


def settle(job: Job[Calling | CaseFunction], graph: Graph, calls: list[Call]) -> Described:
    """Write the calls with the rule for each output, and say what they still lack."""
    rules = rules_for(job, graph, job.args.signature) if calls else {}
    if calls and isinstance(job.args, Calling) and job.args.exercise:
        _apply(job.args.exercise, rules)
    compared = {key for key, rule in rules.items() if not rule.ignore}
    _mark_draws(calls, [key for key in sorted(compared) if rules[key].sampled])
    complete = all(c.outputs and compared <= set(c.outputs) and not c.drawn for c in calls)
    rankings = any(
        rule.ranking and (rule.ranked_by or call.recorded or key not in call.stated)
        for key, rule in rules.items()
        for call in calls
    )
    folder = os.path.join(job.output, "calls")
    write_calls(folder, calls, rules)
    if os.path.exists(os.path.join(job.scratch, COMPILES)):
        shutil.copyfile(os.path.join(job.scratch, COMPILES), os.path.join(folder, COMPILES))
    repeats = draws.COUNT * sum(bool(call.drawn) for call in calls)
    return Described(signatures.specs(graph.proto), complete, rankings, len(calls), draws=repeats)


def _mark_draws(calls: list[Call], random: list[str]) -> None:
    """Choose the calls to repeat. One is enough for each further way to call a Keras model."""
    main = [call for call in calls if random and call.form == calls[0].form]
    chosen = list({call.form: call for call in calls[::-1] if random}.values())
    for from_a_file, most in ((True, _DRAWN_BATCHES), (False, _DRAWN_CALLS)):
        some = [call for call in main if bool(call.file) == from_a_file]
        chosen += [some[index] for index in draws.evenly(len(some), most)]
    for call in chosen:
        call.drawn = [key for key in random if not call.asserts(key)]


def _describe_gradients(job: Job[Calling]) -> Described:
    """The calls that state gradients. Each gradient has the name and the shape of its input."""
    graph, name = outline(job), job.args.signature
    found = signatures.specs(graph.proto)
    specs = signatures.pick(found, name).inputs
    written = [WrittenCall(call.inputs, call.gradients) for call in job.args.calls]
    calls = [one for one in literals.build_calls(written, Signature(specs, specs)) if one.outputs]
    bits = min(rule.bits for rule in rules_for(job, graph, name).values())
    rules = {key: Rule(shape=specs[key].shape, bits=bits) for call in calls for key in call.outputs}
    write_calls(os.path.join(job.output, "calls"), calls, rules)
    return Described(found, complete=True, rankings=False, calls=len(calls))


def read_outline(job: Job[Any]) -> Graph:
    """The outline, with the phases around it if TensorFlow must load the model to give it."""
    if job.model.format == SAVED_MODEL.name:
        return outline(job)
    calling.set_up(job)
    job.phase("load")
    graph = outline(job)
    job.phase("compare")
    return graph


def outline(job: Job[Any]) -> Graph:
    """The model as a meta graph with signatures, whatever its format."""
    if job.model.format == SAVED_MODEL.name:
        return Graph(signatures.meta_graph(job.inputs["model"], job.args.tags))
    return Graph(module_named(FORMATS[job.model.format].module).outline(job))


def build_calls(
    job: Job[Any], written: Sequence[WrittenCall], graph: Graph, name: str = ""
) -> list[Call]:
    """The case's calls as tensors. Those of a dataset wait on disk until they are used."""
    name = name or job.args.signature
    specs = signatures.pick(signatures.specs(graph.proto), name)
    if job.model.format == TFLITE.name:  # the graph has no place for scales and zero points
        specs = tflite_file.read(calling.model_path(job)).entry_points[name].signature
    plain = [call for call in written if not call.dataset]
    made = strings.likely_values(graph, graph.signatures[name], specs) if plain else {}
    built, calls = iter(literals.build_calls(plain, specs, made)), []
    for dataset in (call.dataset for call in written):
        calls += datasets.calls_of(dataset, job.inputs, specs.inputs) if dataset else [next(built)]
    return calls


def _rows(call: Call) -> int:
    """The size of the batch: the first dimension, if all the inputs that have one agree on it."""
    values = (call.inputs[key] for key in call.inputs)
    sizes = {len(one.array) for one in values if isinstance(one, Tensor) and one.array.ndim}
    return sizes.pop() if len(sizes) == 1 else 1


def _apply(exercise: Exercise, rules: dict[str, Rule]) -> None:
    for key, rule in rules.items():
        rule.moves = key not in exercise.unmoved
        if exercise.writers:
            rule.stateful, rule.sampled = True, False
    for key, tap in exercise.taps.items():
        rules[tap_key(key)] = Rule(
            bits=rules[key].bits, moves=True, tap=vars(tap), quantized=rules[key].quantized
        )


def rules_for(job: Job[Calling | CaseFunction], graph: Graph, name: str) -> dict[str, Rule]:
    """How each output of a signature is compared. The case's rules are for the job's own."""
    args, specs = job.args, signatures.specs(graph.proto)[name].outputs
    wanted = args.rules if name == args.signature else {}
    for key in {*wanted, *(rule.ranked_by for rule in wanted.values())} - {None, *specs}:
        raise UnfitCall(f"`outputs`: the signature has no output '{key}'; it gives {sorted(specs)}")
    rules, flow = {}, dataflow.Flow(graph, graph.signatures[name])
    is_keras = FORMATS[job.model.format].loader == KERAS.loader
    for key, trace in flow.outputs.items():
        rule = rules[key] = Rule(**(vars(wanted[key]) if key in wanted else {}))
        rule.shape, rule.bits = specs[key].shape, trace.bits
        rule.random, rule.random_shape, rule.seeded = trace.random, trace.random_shape, trace.seeded
        # Keras 3 keeps its seeds in variables, which it sets anew when it loads a file.
        rule.random |= is_keras and trace.pseudorandom and bool(flow.written)
        rule.dtype, rule.quantized, rule.fed = specs[key].dtype, trace.quantized, trace.fed
        rule.stateful = bool(flow.written) or trace.seeded
        independent = is_keras or not flow.written
        rule.sampled = rule.random and independent and not (trace.random_shape or trace.timed)
        exact = specs[key].dtype.startswith(("int", "uint", "string"))
        can_probe = job.model.format == SAVED_MODEL.name
        if trace.ranking and exact and can_probe and not (rule.random or rule.ignore):
            rule.ranking, rule.bits = list(trace.ranking[:2]), trace.ranking[2]
    return rules
