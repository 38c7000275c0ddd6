"""Choose the line of releases that a search follows: TensorFlow's, or one runtime's."""

from collections.abc import Sequence

from tfmatrix.errors import BadInput, Problem
from tfmatrix.model.release import (
    KERAS_3,
    KERAS_LINES,
    WRITER_KERAS,
    Release,
    ReleaseLine,
    RuntimeRelease,
)
from tfmatrix.model.versions import RuntimeTerms, Term, branch
from tfmatrix.run.planner import Planner
from tfmatrix.runtimes.registry import LINES
from tfmatrix.search.releases.lines import by_branch
from tfmatrix.search.releases.probing import Along, Search
from tfmatrix.steps.registry import STEPS


def follow(
    search: Search,
    tf: Sequence[Term],
    runtimes: RuntimeTerms,
    steps: Sequence[str],
    planner: Planner,
) -> None:
    """Fill in a search's lines. A runtime with several releases is followed, on one reader."""
    asked = planner.runtimes.resolve(runtimes, everything=True)
    moving = [name for name, releases in asked.items() if len(releases) > 1]
    readers = planner.resolve(tf, everything=not moving)
    if moving and (len(moving) > 1 or len(readers) > 1):
        hint = "Name one release of TensorFlow, or one of each runtime."
        raise BadInput(Problem("a search follows one line of releases at a time", hint))
    along = Along(LINES[moving[0]], readers[0], _by_version(asked[moving[0]])) if moving else None
    search.lines, search.along = by_branch([*along.releases] if along else readers), along
    search.runtimes = {name: found for name, found in asked.items() if name not in moving}
    for name in asked:
        if name in KERAS_LINES:
            _refuse_idle_keras(search, name, readers[-1])
        else:
            search.steps = _steps_on(search, LINES[name], steps, name in moving)


def _refuse_idle_keras(search: Search, name: str, newest: Release) -> None:
    if branch(newest.version) < KERAS_3:
        hint = "Keras has releases of its own from TensorFlow 2.16 on."
        raise BadInput(Problem(f"{newest} has only its own Keras", hint))
    if name == WRITER_KERAS.name and (search.case.written_by or "save" not in search.case.steps):
        raise BadInput(Problem(f"{search.name} has one writer, whose Keras cannot be chosen"))


def _by_version(releases: Sequence[RuntimeRelease]) -> dict[Release, RuntimeRelease]:
    for one in (one for one in releases if one.version is None):
        cause = f"{one.spec} has no version, so a search cannot put it in order"
        raise BadInput(Problem(cause, "Compare it with the others by `tfmatrix run --runtime`."))
    return {Release(one.version): one for one in releases if one.version}


def _steps_on(
    search: Search, runtime: ReleaseLine, asked: Sequence[str], moving: bool
) -> tuple[str, ...]:
    """Along a runtime, only the steps that run on it can change."""
    own = tuple(
        name
        for name in asked or search.case.steps
        if STEPS[name].line == runtime
        if not search.variant.toolchain_named(name)
    )
    if not own:
        hint = "A case that names a toolchain keeps that one."
        raise BadInput(Problem(f"no such step of {search.name} runs on {runtime.title}", hint))
    return own if moving else search.steps
