from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import options
from tfmatrix.cli.model_options import own_models
from tfmatrix.errors import Exit

if TYPE_CHECKING:
    from tfmatrix.model.versions import Term
    from tfmatrix.results.answers import CheckOptions
    from tfmatrix.run.runner import Machine


@click.command("downgrade")
@click.argument("path", metavar="MODEL", type=Path)
@options.releases("--to", required=True, help="The older release that must run it.")
@click.option("--out", required=True, type=Path, metavar="DIR", help="Where to write the copy.")
@own_models("Prove these steps too.")
@options.machine
@options.as_json
def command(
    path: Path,
    to: tuple[Term, ...],
    out: Path,
    baseline: tuple[Term, ...],
    wanted: CheckOptions,
    machine: Machine,
    as_json: bool,
) -> Exit:
    """Write a copy that an older release runs, and prove that its answers are the same."""
    from tfmatrix.commands.downgrade import downgrade
    from tfmatrix.files import shown
    from tfmatrix.report.check import print_proof
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console, paragraph
    from tfmatrix.results.answers import Answer
    from tfmatrix.usermodels.request import Selection
    from tfmatrix.words import counted

    selection, project = Selection([path], to, baseline, wanted), options.current_project()
    with open_progress() as progress:
        result = downgrade(selection, out.absolute(), project, machine, progress)
    answer = result.proof.answer if result.proof else None
    if as_json:
        options.print_json(
            release=str(result.release),
            written=shown(out.absolute()) if result.proven else None,
            removed=result.removed,
            blockers=result.left,
            answer=answer and answer.model_dump(mode="json", exclude_none=True),
        )
    console, release = open_console(stderr=as_json), result.release
    for blocker in result.left:
        lack = f"{release} lacks {blocker.name} (since {blocker.since})"
        role = "inference" if blocker.inference else "the loader"
        paragraph(
            console, f"{lack}, and {role} needs it, in {blocker.function or 'the main graph'}."
        )
    if result.proof:
        print_proof(console, result.proof)
    if not result.proven:
        text = f"No copy was written: it could not be shown to run on {release}."
        paragraph(console, text, style="bold")
        failed = result.left or (answer and answer.answer is Answer.UNSAFE)
        return Exit.SURPRISE if failed else Exit.FAULT
    changes = ", ".join(f"{name} ({counted(n, 'place')})" for name, n in result.removed.items())
    paragraph(console, f"Taken out: {changes or 'nothing'}.")
    text = f"Wrote {shown(out.absolute())}, which runs on {release} with the same answers."
    paragraph(console, text, style="bold")
    return Exit.OK
