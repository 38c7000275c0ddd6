from pathlib import Path

import click

from tfmatrix.cli import options
from tfmatrix.errors import Exit


@click.command("diff")
@click.argument("old", metavar="A", type=click.Path(path_type=Path))
@click.argument("new", metavar="B", type=click.Path(path_type=Path))
@options.as_json
@click.option("--markdown", is_flag=True, help="Print Markdown alone.")
@options.include_data
def command(old: Path, new: Path, as_json: bool, markdown: bool, include_data: bool) -> Exit:
    """Show what changed from run A to run B. Each is a results folder or a matrix.json."""
    from tfmatrix.report import diff as report
    from tfmatrix.report.redaction import redacted
    from tfmatrix.report.text import open_console
    from tfmatrix.results.changes import Kind
    from tfmatrix.results.diff import diff
    from tfmatrix.results.folder import read_matrix

    if as_json and markdown:
        raise click.UsageError("choose one of --json and --markdown")
    runs = [read_matrix(old), read_matrix(new)]
    found = diff(*(map(redacted, runs) if markdown and not include_data else runs))
    if as_json:
        click.echo(found.model_dump_json(indent=2))
    elif markdown:
        click.echo(report.markdown(found))
    else:
        report.print_diff(open_console(), found)
    kinds = {change.kind for change in found.changes}
    if kinds & {Kind.NEW_FAILURE, Kind.CHANGED_OUTCOME}:
        return Exit.SURPRISE
    return Exit.FAULT if Kind.UNRESOLVED in kinds else Exit.OK
