"""Choose what each side of a check has installed: its Python, its Keras, and the day."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from packaging.version import Version

from tfmatrix.envs.locks import Excluded, build_for
from tfmatrix.envs.pythons import by_preference
from tfmatrix.envs.starting import pins_to_start
from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.model.records import locked_packages
from tfmatrix.model.release import KERAS, KERAS_3, Extras, Release, TensorFlowSpec
from tfmatrix.model.versions import branch
from tfmatrix.run.planner import Planner
from tfmatrix.usermodels.candidates import Candidate
from tfmatrix.usermodels.entry_points import EntryPoint
from tfmatrix.usermodels.setups import Setup


def pythons_of(release: Release) -> list[str]:
    """Those that it has wheels for, with its usual one first."""
    return by_preference({python for build in release.builds for python in build.pythons})


def can_install(release: Release, setup: Setup, planner: Planner) -> bool:
    """Whether its Python is at hand, and its pins resolve. Nothing is installed for this."""
    spec = _spec(release, setup)
    with contextlib.suppress(Fault):
        return bool(build_for(spec) and planner.define(spec))
    return False


def with_python(
    entry_point: EntryPoint, candidate: Candidate, reader: Release | None, planner: Planner
) -> Candidate:
    """The Python that the user or the model names, or else one that the target has too."""
    options, own = entry_point.selection.options, pythons_of(candidate.release)
    if candidate.python or options.python in own:
        return replace(candidate, python=candidate.python or options.python)

    def serves(python: str | None) -> bool:
        return bool(python) and can_install(
            candidate.release, replace(candidate.setup, python=python), planner
        )

    if serves(pinned := entry_point.model.outline.pinned_python):
        return replace(candidate, python=pinned)
    if reader is None or options.python or not (options.day or reader.own or candidate.release.own):
        return candidate
    theirs = pythons_of(reader)
    if own[:1] == theirs[:1] and not (reader.requirements or candidate.release.requirements):
        return candidate
    target = plain_target(entry_point, reader)
    for python in (python for python in own if python in theirs):
        if serves(python) and can_install(reader, replace(target, python=python), planner):
            return replace(candidate, python=python)
    return candidate


def plain_target(entry_point: EntryPoint, reader: Release, python: str | None = None) -> Setup:
    """A build of the user's own is what it is, on any day."""
    options = entry_point.selection.options
    python = options.python or (python if python in pythons_of(reader) else None)
    return Setup(None if reader.own else options.day, python, compile=options.compile)


def refuse_impossible(entry_point: EntryPoint, reader: Release, planner: Planner) -> None:
    """Stop before anything is measured if the target cannot have the Python or Keras asked for."""
    options = entry_point.selection.options
    if options.python and options.python not in (pythons := pythons_of(reader)):
        hint = f"It has them for {', '.join(sorted(pythons, key=Version))}."
        raise BadInput(Problem(f"{reader} has no wheels for Python {options.python}", hint))
    if _asked_keras(entry_point, planner):
        list(_with_keras(entry_point, reader, plain_target(entry_point, reader), planner))


def targets(
    entry_point: EntryPoint, candidate: Candidate, reader: Release, planner: Planner, probe: bool
) -> list[Setup]:
    """One for each Keras that is asked for. With `probe`, today's install is tried first."""
    setup = plain_target(entry_point, reader, candidate.python)
    if _is_no_move(entry_point, candidate, reader, setup, planner):
        return [replace(candidate.setup, compile=setup.compile)]
    if setup.day and probe and can_install(reader, setup, planner):
        spec = TensorFlowSpec(
            reader, entry_point.needs(reader, setup).extras, entry_point.selection.device.gpu
        )
        with contextlib.suppress(Fault):  # the jobs meet it too, and report it
            if build_for(spec) and (pins := pins_to_start(planner.environments, spec)):
                setup = replace(setup, day=None, needed=pins)
    return list(_with_keras(entry_point, reader, setup, planner))


def _asked_keras(entry_point: EntryPoint, planner: Planner) -> list[str]:
    asked = planner.runtimes.named(entry_point.selection.options.runtimes)
    return [release.name for release in asked.get(KERAS.name, ())]


def _with_keras(
    entry_point: EntryPoint, reader: Release, setup: Setup, planner: Planner
) -> Iterator[Setup]:
    """A range stands for those of its releases that TensorFlow allows."""
    if not (asked := _asked_keras(entry_point, planner)):
        yield setup
        return
    if branch(reader.version) < KERAS_3:
        hint = "Keras has releases of its own from TensorFlow 2.16 on."
        raise BadInput(Problem(f"{reader} has only its own Keras", hint, "--runtime"))
    pythons = dict.fromkeys([setup.python, entry_point.selection.options.python])
    refusals = {}
    for keras in asked:
        for python in pythons:
            wanted = replace(setup, keras=keras, python=python)
            try:
                planner.define(_spec(reader, wanted))
            except Excluded as error:
                refusals[keras] = Problem(error.cause, error.hint, "--runtime")
                continue
            refusals.pop(keras, None)
            yield wanted
            break
    texts = entry_point.selection.options.runtimes
    is_a_range = any(text.startswith("keras=") and ".." in text for text in texts)
    if refusals and (len(refusals) == len(asked) or not is_a_range):
        raise BadInput(refusals.popitem()[1])


def _is_no_move(
    entry_point: EntryPoint, candidate: Candidate, reader: Release, setup: Setup, planner: Planner
) -> bool:
    """The baseline is the target, unless its file names another Keras than the target has."""
    if reader != candidate.release or _asked_keras(entry_point, planner):
        return False
    if not (candidate.pins and can_install(reader, setup, planner)):
        return not candidate.pins
    keras = locked_packages(planner.define(_spec(reader, setup)).lock.text).get("keras")
    return candidate.pins == (f"keras=={keras}",)


def _spec(release: Release, setup: Setup) -> TensorFlowSpec:
    pins = (*setup.pins, *([f"keras=={setup.keras}"] if setup.keras else []))
    return TensorFlowSpec(release, Extras(python=setup.python, day=setup.day, pins=pins))
