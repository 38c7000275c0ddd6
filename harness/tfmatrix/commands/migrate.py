"""The job of `migrate`: rewrite Keras models for Keras 3, and keep those that are proven."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import copy_whole, move_whole, shown
from tfmatrix.formats.discovery import Model, find_models, refuse_inside
from tfmatrix.jobs.step import SERVE
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.release import KERAS, KERAS_3, Release
from tfmatrix.model.versions import branch
from tfmatrix.results.answers import Answer
from tfmatrix.results.folder import check_writable
from tfmatrix.results.migration import LayerNote, Migrations, ModelMigration
from tfmatrix.run.executor import Executor, open_run
from tfmatrix.run.planner import Planner
from tfmatrix.run.runner import Machine
from tfmatrix.usermodels import offers
from tfmatrix.usermodels.building import imported
from tfmatrix.usermodels.migrating import Migration, Migrator
from tfmatrix.usermodels.originals import originals_of
from tfmatrix.usermodels.proving import Proof
from tfmatrix.usermodels.request import Selection
from tfmatrix.worker.formats import KERAS as ARCHIVE
from tfmatrix.worker.formats import SAVED_MODEL
from tfmatrix.worker.migration.messages import Change

_SUFFIX = ARCHIVE.suffixes[0]


@dataclass(frozen=True)
class Migrated:
    """The answer, and by model the proof that it rests on."""

    answer: Migrations
    proofs: dict[str, Proof]


def migrate(
    wanted: Selection,
    baseline_imports: Sequence[str],
    out: Path,
    project: Project,
    machine: Machine,
    progress: Progress,
) -> Migrated:
    serves = set(wanted.options.uses) == {SERVE}
    _refuse_options(wanted)
    with open_run(project, replace(machine, must_confine=True), progress) as (planner, executor):
        found = find_models(map(Path, wanted.paths), executor.new_folder())
        models = _migratable(found.models, found.passed_over, serves, progress)
        places = _places(models, Path(wanted.paths[0]), out, serves)
        release = _target(wanted, serves, planner)
        selection = wanted.on_its_device(project).with_a_day()
        originals = originals_of(models, selection, baseline_imports, planner, executor)
        migrator, exports = Migrator(planner, executor), {}
        done = (migrator.for_serving if serves else migrator.to_keras_3)(originals)
        if refused := [one.original for one in done if not (serves or one.proven)]:
            progress.note("Trying an export for serving")
            exports = {
                id(one.original): offers.command(one.original, [SERVE], executor)
                for one in Migrator(planner, executor, progress).for_serving(refused)
                if one.answer is Answer.SAFE
            }
        answers = [
            _keep(one, places[model.name], exports.get(id(one.original)), executor)
            for model, one in zip(models, done, strict=True)
        ]
    answers += map(_passed_over, found.passed_over)
    overall = Answer.gravest(one.answer for one in answers)
    proofs = {model.name: one.proof for model, one in zip(models, done, strict=True) if one.proof}
    return Migrated(Migrations(release=str(release), answer=overall, models=tuple(answers)), proofs)


def _refuse_options(wanted: Selection) -> None:
    options = wanted.options
    others = [one for one in options.runtimes if not one.startswith(f"{KERAS.name}=")]
    for flag, given in {
        "--steps": options.steps,
        "--build": options.build,
        "--runtime": others,
        "--set or --quantize": options.settings,
    }.items():
        if given:
            hint = "Migrate it without that, and then run `tfmatrix check --against` on the result."
            raise BadInput(Problem("a migration is proven in Keras alone", hint, flag))
    if not options.compile:
        hint = "To prove only its predictions, give --use predict."
        raise BadInput(Problem("a migrated file always keeps its optimizer", hint, "--no-compile"))
    imported(options)


def _migratable(
    models: Sequence[Model], passed_over: Sequence[Problem], serves: bool, progress: Progress
) -> list[Model]:
    own = [m for m in models if m.outline.loads_in_keras or (serves and m.format == SAVED_MODEL)]
    others = [
        Problem(f"this is {m.format.title} without the layers of a Keras model", "", m.name)
        for m in models
        if m not in own
    ]
    if not own:
        raise BadInput(*others, *passed_over)
    for problem in others:
        progress.note(f"Left as it is: {problem}")
    return own


def _places(models: Sequence[Model], source: Path, out: Path, serves: bool) -> dict[str, Path]:
    """A lone model goes to `out` itself, if that can be its name. A tree keeps its layout."""
    refuse_inside(out, models)
    suffix = "" if serves else _SUFFIX
    is_alone = len(models) == 1 and models[0].source == Path(os.path.abspath(source))
    if len(models) == 1 and (is_alone if serves else out.name.endswith(_SUFFIX)):
        places = {models[0].name: out}
    elif out.name.endswith(_SUFFIX):
        hint = "Name a folder with --out."
        raise BadInput(Problem(f"there are {len(models)} models here", hint, shown(source)))
    else:
        stems = {m.name: m.name.removesuffix(PurePosixPath(m.name).suffix) for m in models}
        stems |= {m.name: m.name for m in models if m.format == SAVED_MODEL}
        counts = Counter(stems.values())
        places = {
            name: out / ((stem if counts[stem] == 1 else name) + suffix)
            for name, stem in stems.items()
        }
    hint = "Nothing is overwritten, so name another place with --out."
    for path in places.values():
        refuse_inside(path, models)
    if taken := [path for path in places.values() if path.exists() or path.is_symlink()]:
        raise BadInput(*(Problem("this exists already", hint, shown(path)) for path in taken))
    check_writable(next(folder for folder in (out, *out.parents) if folder.exists()))
    return places


def _target(wanted: Selection, serves: bool, planner: Planner) -> Release:
    release = planner.one_release(wanted.tf, "--to")
    assert release is not None
    if not serves and branch(release.version) < KERAS_3:
        hint = "Keras 3 comes with TensorFlow 2.16 and later."
        raise BadInput(Problem(f"{release} has Keras 2", hint, "--to"))
    if len(planner.runtimes.named(wanted.options.runtimes).get(KERAS.name, ())) > 1:
        raise BadInput(Problem("a file is written by one release of Keras", where="--runtime"))
    return release


def _keep(found: Migration, place: Path, export: str | None, executor: Executor) -> ModelMigration:
    if found.proven and found.path and found.path.is_dir():
        copy = shutil.copytree(
            found.path, executor.new_folder() / "copy", copy_function=shutil.copyfile
        )
        move_whole(copy, place)
    elif found.proven and found.path:
        copy_whole(found.path, place)
    return ModelMigration(
        model=found.original.main.entry_point.model.name,
        written=shown(place) if found.proven else None,
        answer=found.answer,
        uses=found.uses,
        changes=_notes(found.rewritten.changes),
        blockers=_notes(found.rewritten.blockers),
        lost=_notes([one for own in found.lost.values() for one in own]),
        proof=found.proof.answer if found.proof else None,
        export=export,
    )


def _notes(changes: Sequence[Change]) -> tuple[LayerNote, ...]:
    return tuple(LayerNote(layer=c.layer, message=c.words, rule=c.rule or None) for c in changes)


def _passed_over(problem: Problem) -> ModelMigration:
    note = LayerNote(layer=problem.where, message=problem.cause)
    return ModelMigration(model=problem.where, answer=Answer.UNKNOWN, blockers=(note,))
