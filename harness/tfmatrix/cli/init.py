from pathlib import Path

import click

from tfmatrix.cli import options


@click.command("init")
@click.argument(
    "folder", required=False, default=".", type=click.Path(file_okay=False, path_type=Path)
)
@options.as_json
def command(folder: Path, as_json: bool) -> None:
    """Write a matrix.yaml that lists the folder's models, or else one with a first case."""
    from tfmatrix.commands.init import init
    from tfmatrix.files import shown
    from tfmatrix.words import safe

    written, found = init(folder)
    if as_json:
        others = [{"file": one.where, "message": one.cause} for one in found.passed_over]
        options.print_json(written=list(map(shown, written)), passed_over=others)
        return
    for path in written:
        click.echo(f"Wrote {shown(path)}")
    for problem in found.passed_over:
        click.echo(safe(f"Left out {problem.where}: {problem.cause}"))
    click.echo(f"Now run `tfmatrix {'check' if found.models else 'run'}`.")
