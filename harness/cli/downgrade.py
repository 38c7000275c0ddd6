from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from harness.cli import options
from harness.errors import BadInput, Exit, Problem

if TYPE_CHECKING:
    from harness.model.versions import Term


@click.command("downgrade")
@click.argument("path", metavar="MODEL", type=Path)
@options.releases("--to", required=True, help="The older release that must run it.")
@click.option("--out", required=True, type=Path, metavar="DIR", help="Where to write the copy.")
@options.own_models
@options.machine
def command(
    path: Path,
    to: tuple[Term, ...],
    out: Path,
    baseline: tuple[Term, ...],
    inputs: tuple[Path, ...],
    packages: tuple[str, ...],
    imports: tuple[str, ...],
    variables: tuple[str, ...],
    backend: str | None,
    jobs: int | None,
    no_cache: bool,
) -> Exit:
    """Write a copy that an older release runs, and prove that its answers are the same."""
    from harness.analysis.check.baselines import settle
    from harness.analysis.check.job import find_targets
    from harness.analysis.downgrade import prove
    from harness.analysis.savedmodel.finding import find_model, refuse_inside
    from harness.analysis.savedmodel.rewrite import rewrite
    from harness.files import move_whole, shown
    from harness.model.outcomes import Outcome
    from harness.report.progress import open_progress
    from harness.report.text import open_console, paragraph
    from harness.run.session import Machine, open_session
    from harness.words import counted

    out, console = out.absolute(), open_console()
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise BadInput(
            Problem("this exists and is not empty", "Name another with --out.", shown(out))
        )
    wanted = options.check_options(inputs, packages, imports, variables)
    project, machine = options.current_project(), Machine(backend, jobs, reuse=not no_cache)
    with open_progress() as progress, open_session(project, machine, progress) as session:
        model = find_model(path, session.cache.new_folder())
        refuse_inside(out, [model])
        targets = find_targets([model], wanted, session)
        release, copy = (
            options.one_release(session, to, "--to"),
            session.cache.new_folder() / "copy",
        )
        assert release is not None
        removed, left = rewrite(model.folder, copy, release.version)
        proofs = []
        if not left:
            chosen = options.one_release(session, baseline, "--baseline")
            proofs = prove(settle(targets, chosen, [release], session), copy, release, session)
        proven = bool(proofs) and all(proof.outcome is Outcome.OK for proof in proofs)
        if proven:
            move_whole(copy, out)

    for blocker in left:
        role = "inference needs it" if blocker.inference else "the loader needs it"
        place = blocker.function or "the main graph"
        paragraph(
            console,
            f"{release} lacks {blocker.name} (since {blocker.since}), and {role}, in {place}.",
        )
    for proof in proofs:
        paragraph(console, f"{proof.subject}: {proof.detail}")
    if not proven:
        paragraph(
            console,
            f"No copy was written: it could not be shown to run on {release}.",
            style="bold",
        )
        return Exit.SURPRISE if left or any(p.outcome.failed for p in proofs) else Exit.FAULT
    changes = ", ".join(f"{name} ({counted(count, 'node')})" for name, count in removed.items())
    paragraph(console, f"Taken out: {changes or 'nothing'}.")
    paragraph(
        console, f"Wrote {shown(out)}, which runs on {release} with the same answers.", style="bold"
    )
    return Exit.OK
