from pathlib import Path

import click

from tfmatrix.cli import folders, options
from tfmatrix.errors import Exit


@click.command("collect")
@click.argument("shards", nargs=-1, metavar="SHARD_DIR...", type=Path)
@options.plan("The plan to expect. [the first shard's]")
@options.out("results/latest")
@options.as_json
def command(shards: tuple[Path, ...], plan: Path | None, out: Path | None, as_json: bool) -> Exit:
    """Merge the shards of one plan, and print the table."""
    from tfmatrix.judge.expectations import exit_code
    from tfmatrix.report.findings import print_results
    from tfmatrix.results.folder import check_writable, matrix_text
    from tfmatrix.results.merge import collect_shards

    if not shards and not plan:
        raise click.UsageError("name the shards' folders")
    folder = folders.results_to_write(out, options.current_project())
    check_writable(folder)
    matrix = collect_shards(shards, plan, folder)
    if as_json:
        click.echo("".join(matrix_text(matrix)), nl=False)
    else:
        print_results(matrix.cells, folder)
    return exit_code(matrix.cells)
