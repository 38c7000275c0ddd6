from pathlib import Path

import click

from tfmatrix.cli import options
from tfmatrix.errors import Exit


@click.command("collect")
@click.argument("shards", nargs=-1, metavar="SHARD_DIR...", type=Path)
@options.plan("The plan to expect. [the first shard's]")
@options.out("results/latest")
def command(shards: tuple[Path, ...], plan: Path | None, out: Path | None) -> Exit:
    """Merge the shards of one plan, and print the table."""
    from tfmatrix.report.findings import print_results
    from tfmatrix.results.collect import exit_code
    from tfmatrix.results.folder import check_writable
    from tfmatrix.results.merge import collect_shards

    if not shards and not plan:
        raise click.UsageError("name the shards' folders")
    folder = options.results_to_write(out, options.current_project())
    check_writable(folder)
    matrix = collect_shards(shards, plan, folder)
    print_results(matrix.cells, folder)
    return exit_code(matrix.cells)
