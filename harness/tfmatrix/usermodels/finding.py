"""List the signatures of some models, and refuse the options and inputs that fit none of them."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from tfmatrix.datasets.given import Splitter, Wishes
from tfmatrix.errors import BadInput, Problem, suggest
from tfmatrix.formats.discovery import Model
from tfmatrix.formats.packages import packages_for
from tfmatrix.jobs.step import SERVE, TRAIN, InCheck
from tfmatrix.model.case import Source
from tfmatrix.model.release import KERAS_LINES, WRITER_KERAS
from tfmatrix.results.answers import CheckOptions
from tfmatrix.runtimes.registry import LINES, parse_runtimes
from tfmatrix.steps.registry import STEPS
from tfmatrix.steps.settings import by_step
from tfmatrix.usermodels import successors
from tfmatrix.usermodels.building import BUILD_ROLE, builder, imported
from tfmatrix.usermodels.entry_points import (
    EntryPoint,
    asked_steps,
    has_only_functions,
    named_steps,
    uses_of,
)
from tfmatrix.usermodels.given import GivenCall, read_inputs
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.supplies import Given, supplies_for
from tfmatrix.words import listed
from tfmatrix.worker.formats import MAIN_SIGNATURE, WEIGHTS

_INSPECT = "`tfmatrix inspect MODEL` lists each signature's inputs and outputs."


def _impossible(model: Model, options: CheckOptions) -> Iterator[Problem]:
    """What was asked for, and cannot be done to this model."""
    asked = asked_steps(model, options)
    steps = [
        n for n in named_steps(options) if n not in asked and STEPS[n].check is not InCheck.IGNORED
    ]
    used = {runtime.name for name in asked if (runtime := STEPS[name].line)}
    runtimes = [
        LINES[name].title
        for name in parse_runtimes(options.runtimes)
        if name not in used | {*KERAS_LINES}
    ]
    what = model.format.title + " with no signatures" * has_only_functions(model)
    hint = "Check this model without that, in a command or an entry of matrix.yaml of its own."
    for name in (*(f"the step {step}" for step in steps), *runtimes):
        yield Problem(f"{name} does not take {what}", hint, model.name)
    if options.uses and set(options.uses).isdisjoint(own := uses_of(model)):
        cause = f"{what} has no use '{options.uses[0]}'"
        yield Problem(cause, f"Add {listed(own, 'or')} to --use.", model.name)


def _refuse_contradictions(models: Sequence[Model], options: CheckOptions) -> None:
    for use in options.uses if models else ():
        if not any(use in uses_of(model) for model in models):
            raise BadInput(Problem(f"no model here has the use '{use}'", where="--use"))
    if TRAIN in (*options.uses, *options.steps) and (options.against or not options.compile):
        other = "--against" if options.against else "--no-compile"
        raise BadInput(
            Problem(
                f"training is checked with the file's own optimizer, so it does not go with {other}"
            )
        )
    converting = by_step(options.settings).get("tflite", {})
    if len([key for key in ("quantize", "float16", "int8") if converting.get(key)]) > 1:
        raise BadInput(Problem("a model is quantized in one way at a time", where="--quantize"))
    if converting.get("int8") and not options.inputs:
        hint = "Give --inputs like those that it will meet."
        raise BadInput(Problem("int8 is calibrated on your inputs", hint, "--quantize"))
    if WRITER_KERAS.name in parse_runtimes(options.runtimes):
        hint = "To choose the baseline's Keras, give --baseline requirements:FILE."
        raise BadInput(Problem("a model that exists has no writer to choose", hint, "--runtime"))


def find_entry_points(
    models: Sequence[Model],
    selection: Selection,
    new_folder: Callable[[], Path],
    use_all: bool = True,
) -> list[EntryPoint]:
    """List the models' signatures. With `use_all`, whatever is given must be meant for one."""
    options = selection.options
    if problems := [problem for model in models for problem in _impossible(model, options)]:
        raise BadInput(*problems)
    _refuse_contradictions(models if use_all else (), options)
    given = [
        (name, one) for name in options.inputs for one in read_inputs(Path(os.path.abspath(name)))
    ]
    modules = imported(options)
    splitter = Splitter(Wishes(options.batch, options.labels, options.pixels), new_folder)

    def of_model(model: Model, supplied: bool = True) -> list[EntryPoint]:
        inputs = [one for _, one in given if supplied]
        return list(_entry_points(model, selection, inputs, modules, splitter))

    if options.against:
        original = of_model(successors.original_model(options.against, new_folder()))
        found = [t for model in models for t in successors.paired(original, of_model(model, False))]
    else:
        found = [entry_point for model in models for entry_point in of_model(model)]
    if use_all:
        for i, (name, one) in enumerate(given):
            _refuse_unused(found, i, name, one)
        _refuse_idle_options(found, selection)
    return found


def _refuse_unused(entry_points: Sequence[EntryPoint], i: int, name: str, given: Given) -> None:
    """Rows that do not fit one model stop the command only if they fit no other."""
    if isinstance(given, GivenCall):
        if not any(i in entry_point.given for entry_point in entry_points):
            rows = " A list in JSON holds calls. Save rows as JSON Lines." * name.endswith(".json")
            raise BadInput(Problem(f"no signature takes {given.describe()}", _INSPECT + rows, name))
        return
    tried = [
        (entry_point, own[i][1])
        for entry_point in entry_points
        if i in (own := entry_point.supplies.fed.get(entry_point.signature, {}))
    ]
    unfit = {t.model.name: fed.unfit for t, fed in tried if fed.unfit and i in t.given}
    if any(fed.folder and entry_point.model.name not in unfit for entry_point, fed in tried):
        return
    if unfit:
        raise BadInput(*unfit.values())
    columns = next((fed.columns for _, fed in tried if fed.columns), ())
    rows = f"its rows, with {listed([repr(one) for one in columns])}" if columns else "its rows"
    reasons = list(dict.fromkeys(f"For {t.signature}, {fed.misfit}." for t, fed in tried))
    raise BadInput(Problem(f"no signature takes {rows}", " ".join([*reasons[:5], _INSPECT]), name))


def _refuse_idle_options(entry_points: Sequence[EntryPoint], selection: Selection) -> None:
    options = selection.options
    for key in options.outputs.keys() - {key for one in entry_points for key in one.rules}:
        graphs = [graph for one in entry_points for graph in one.model.outline.graphs]
        known = {key for g in graphs for s in g.signatures.values() for key in s.outputs}
        where = f"models: {selection.name}: outputs"
        raise BadInput(Problem(f"no signature has the output '{key}'", suggest(key, known), where))
    supplies = [one.supplies for one in entry_points]
    fed = [fed for s in supplies for own in s.fed.values() for _, fed in own.values() if fed.folder]
    calls = (call for s in supplies for own in s.by_name.values() for call in own.given)
    labelled = any(one.labels for one in fed) or any(call.labels is not None for call in calls)
    if options.labels and not labelled:
        hint = suggest(options.labels, {name for one in fed for name in one.left_out})
        hint = hint or "Images take their labels from two or more subfolders."
        cause = f"no file of --inputs has the column '{options.labels}'"
        raise BadInput(Problem(cause, hint, "--labels"))
    if options.max_accuracy_drop is not None and not labelled:
        hint = "Give --inputs with --labels COLUMN, or a folder with a subfolder for each class."
        raise BadInput(Problem("no rows have labels", hint, "--max-accuracy-drop"))
    if options.pixels and not any(one.pixels for one in fed):
        hint = "It is for a folder of images. Arrays and tables are fed as they are."
        raise BadInput(Problem("no input is fed the pixels of an image", hint, "--pixels"))


def _entry_points(
    model: Model,
    selection: Selection,
    given: Sequence[Given],
    modules: tuple[tuple[str, ...], Mapping[str, Source]],
    splitter: Splitter,
) -> Iterator[EntryPoint]:
    """One entry point for each signature, which starts from a fresh load."""
    graphs, options = model.outline.graphs, selection.options
    ops = {node.op for graph in graphs for _, node in graph.all_nodes()}
    packages = packages_for(model.outline, ops)
    imports, sources = modules[0], {**modules[1], **model.outline.pickles}
    build = ""
    if model.format == WEIGHTS:
        build, sources[BUILD_ROLE] = builder(options)
    serves = SERVE in (options.uses or [SERVE]) or bool(
        asked_steps(model, options) - {"keras_load", TRAIN}
    )
    for graph in graphs:
        tags = {"tags": ",".join(graph.tags)} if len(graphs) > 1 else {}
        supplies = supplies_for(model, graph, given, splitter)
        for name, signature in graph.signatures.items() or [("", None)]:
            if not serves and name != MAIN_SIGNATURE and MAIN_SIGNATURE in graph.signatures:
                continue  # Keras restores no other signature
            outputs = (signature.outputs or options.outputs) if signature else ()
            rules = {key: rule for key, rule in options.outputs.items() if key in outputs}
            yield EntryPoint(
                model,
                selection,
                graph.tags,
                labels={**tags, **({"signature": name} if name else {})},
                signature=name,
                supplies=supplies,
                rules=rules,
                ignored=bool(outputs) and all(k in rules and rules[k].ignore for k in outputs),
                imports=imports,
                modules=sources,
                packages=packages,
                build=build,
            )
