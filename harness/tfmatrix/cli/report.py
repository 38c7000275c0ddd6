from pathlib import Path

import click

from tfmatrix.cli import options


@click.command("report")
@click.argument("results", metavar="RESULTS_DIR", type=Path)
@click.option("--out", required=True, type=Path, metavar="DIR", help="Where to write the site.")
@click.option(
    "--previous",
    type=Path,
    metavar="DIR",
    help="The site or results to compare with, whose history is continued. [the site in --out]",
)
@click.option(
    "--also",
    type=Path,
    multiple=True,
    metavar="DIR",
    help="Show the cases of these results too, if the first lacks them. Repeatable.",
)
@options.include_data
@options.as_json
def command(
    results: Path,
    out: Path,
    previous: Path | None,
    also: tuple[Path, ...],
    include_data: bool,
    as_json: bool,
) -> None:
    """Write a static site, with badges, a feed, a summary and JUnit XML."""
    from tfmatrix.commands.report import publish
    from tfmatrix.files import shown

    held = publish(results, previous, out.absolute(), options.current_project(), also, include_data)
    if as_json:
        options.print_json(folder=shown(out.absolute()), contents=held)
        return
    click.echo(f"Wrote {shown(out.absolute() / 'index.html')}. Its folder holds:")
    for line in held:
        click.echo(f"- {line}")
