"""Try `migrate` on the models that `check` has found unsafe, and offer it where it is proven."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tfmatrix.jobs.step import PREDICT, SERVE, TRAIN
from tfmatrix.model.progress import Progress
from tfmatrix.model.release import KERAS
from tfmatrix.model.variables import env_argument
from tfmatrix.results.answers import Answer, MigrationOffer, ModelAnswer
from tfmatrix.results.describe import backend_arguments, path_argument, release_argument
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.usermodels.comparison import Measured, TargetKey
from tfmatrix.usermodels.migrating import Migrator
from tfmatrix.usermodels.originals import Original, for_keras_3
from tfmatrix.usermodels.rerun import Flag, data_flags, flag_words
from tfmatrix.worker.formats import KERAS as ARCHIVE
from tfmatrix.worker.formats import WEIGHTS


def offers(
    groups: Mapping[TargetKey, Sequence[Measured]],
    answers: Mapping[TargetKey, ModelAnswer],
    planner: Planner,
    executor: Executor,
    progress: Progress,
) -> dict[TargetKey, MigrationOffer]:
    originals = {key: _original(own) for key, own in groups.items() if _may_help(answers[key], own)}
    if not (originals and executor.is_local) or executor.interrupted:
        return {}
    progress.note("Trying a migration to Keras 3")
    found = {}
    for key, one in zip(
        originals,
        Migrator(planner, executor, progress).to_keras_3([*originals.values()]),
        strict=True,
    ):
        safe = tuple(use for use in (PREDICT, TRAIN) if one.uses.get(use) is Answer.SAFE)
        if any((answers[key].uses or {}).get(use) is Answer.UNSAFE for use in safe):
            uses = (
                () if one.answer is Answer.SAFE and not one.original.target.options.uses else safe
            )
            found[key] = MigrationOffer(command=command(one.original, uses, executor), uses=safe)
    return found


def _may_help(answer: ModelAnswer, measured: Sequence[Measured]) -> bool:
    entry_point = measured[0][0].entry_point
    model, uses = entry_point.model, answer.uses or {}
    is_a_whole_model = model.outline.loads_in_keras and model.format != WEIGHTS
    if entry_point.successor or not is_a_whole_model or answer.no_move:
        return False
    is_unsafe = Answer.UNSAFE in (uses.get(PREDICT), uses.get(TRAIN))
    return is_unsafe and (answer.keras or "").startswith("3.")


def _original(measured: Sequence[Measured]) -> Original:
    """The proof is of Keras alone, whatever other steps and runtimes the check has."""
    signatures = list({id(one): one for one, _ in measured}.values())
    selection = signatures[0].entry_point.selection
    target = for_keras_3(selection, selection.options.imports)
    kept = {key: getattr(selection.options, key) for key in ("safe_mode", "compile", "outputs")}
    own = replace(target, options=target.options.model_copy(update=kept))
    plain = [
        replace(one, entry_point=replace(one.entry_point, selection=own)) for one in signatures
    ]
    return Original(plain, target)


def command(original: Original, uses: Sequence[str], executor: Executor) -> str:
    """The command that writes what was proven for these uses. None stands for all of them."""
    main, ported = original.main, original.target.options.imports
    model, options = main.entry_point.model, main.entry_point.selection.options
    assert main.reader is not None
    stem = Path(model.name).name.removesuffix(model.path.suffix if model.path.is_file() else "")
    out = f"{stem}-serving" if SERVE in uses else f"{stem}-keras3{ARCHIVE.suffixes[0]}"
    own = [name for name in options.imports if name.endswith(".py") or name not in ported]
    is_the_default = model.format.suffixes and options.imports == ported
    flags: list[Flag] = [
        ("--to", [release_argument(main.reader)]),
        ("--out", [path_argument(out)]),
        ("--baseline", [release_argument(main.release)]),
        ("--use", [",".join(uses) or None]),
        *(data_flags(options) if main.entry_point.given else ()),
        ("--as-of", [options.as_of]),
        ("--python", [options.python]),
        ("--runtime", [main.setup.keras and f"{KERAS.name}={main.setup.keras}"]),
        ("--device", [options.device]),
        ("--tolerance", [options.tolerance]),
        ("--with", options.packages),
        ("--import", ported),
        ("--baseline-import", () if is_the_default else own),
        ("--env", [env_argument(*item) for item in options.variables.items()]),
    ]
    words = [path_argument(os.path.relpath(model.source)), *flag_words(flags)]
    words += ["--no-safe-mode"] * (not options.safe_mode)
    words += backend_arguments(executor.backend, [main.reader, main.release])
    return shlex.join(["tfmatrix", "migrate", *words, *executor.access.flags])
