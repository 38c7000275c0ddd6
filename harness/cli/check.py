from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from harness.cli import options
from harness.errors import Exit

if TYPE_CHECKING:
    from harness.model.versions import Term


@click.command("check")
@click.argument("paths", nargs=-1, required=True, metavar="MODEL_OR_FOLDER...", type=Path)
@options.releases("--tf", help="The releases to try. [latest]")
@options.own_models
@options.steps("--steps", "NAMES", help="Add resave, jit_compile, iree, keras_load or tflite.")
@click.option("--tolerance", type=click.FloatRange(0), metavar="X", help="For floats. [by type]")
@options.out("results/latest")
@options.machine
@options.scheduler
@options.as_json
def command(
    paths: tuple[Path, ...],
    tf: tuple[Term, ...],
    baseline: tuple[Term, ...],
    inputs: tuple[Path, ...],
    packages: tuple[str, ...],
    imports: tuple[str, ...],
    variables: tuple[str, ...],
    steps: tuple[str, ...],
    tolerance: float | None,
    out: Path | None,
    backend: str | None,
    jobs: int | None,
    no_cache: bool,
    scheduler: str | None,
    as_json: bool,
) -> Exit:
    """Is this upgrade safe for my own SavedModels?"""
    from harness.analysis.check import job
    from harness.analysis.savedmodel.finding import find_models, refuse_inside
    from harness.files import shown
    from harness.model.versions import parse_terms
    from harness.report.check import print_check
    from harness.report.progress import open_progress
    from harness.report.text import open_console
    from harness.results.folder import MATRIX, check_writable, write_results
    from harness.results.stored import Answer
    from harness.run.session import Machine, open_session

    for name in {"gradient", "custom"} & set(steps):
        raise click.BadParameter(f"'{name}' needs a case file", param_hint="--steps")
    project = options.current_project()
    folder = options.out_folder(out, project)
    wanted = options.check_options(inputs, packages, imports, variables, steps, tolerance)
    machine = Machine(backend, jobs, not no_cache, scheduler)
    with open_progress() as progress, open_session(project, machine, progress) as session:
        found = find_models(paths, session.cache.new_folder())
        refuse_inside(folder, found.models)
        for problem in found.passed_over:
            progress.note(f"Passed over {problem.where}: {problem.cause}")
        targets = job.find_targets(found.models, wanted, session)
        readers = session.environments.resolve(tf or parse_terms(["latest"]))
        chosen = options.one_release(session, baseline, "--baseline")
        check_writable(folder)
        collected = job.check(targets, found.passed_over, chosen, readers, wanted, session)
        write_results(folder, collected)
        progress.note(f"Results: {shown(folder / MATRIX)}")

    matrix = collected.matrix
    assert matrix.check is not None
    if as_json:
        click.echo(matrix.check.model_dump_json(indent=2, exclude_none=True))
    else:
        print_check(open_console(), matrix.check, matrix.cells, folder)
    codes = {Answer.SAFE: Exit.OK, Answer.UNSAFE: Exit.SURPRISE, Answer.UNKNOWN: Exit.FAULT}
    return codes[matrix.check.answer]
