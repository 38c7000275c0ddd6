from __future__ import annotations

from pathlib import Path

import click

from harness.cli import options
from harness.errors import Exit


@click.command("collect")
@click.argument("shards", nargs=-1, metavar="SHARD_DIR...", type=Path)
@options.plan("The plan to expect. [the first shard's]")
@options.out("results/latest")
def command(shards: tuple[Path, ...], plan: Path | None, out: Path | None) -> Exit:
    """Merge the shards of one plan, and print the table."""
    from harness.report.findings import print_results
    from harness.results.collect import exit_code
    from harness.results.folder import check_writable
    from harness.results.merge import collect_shards

    if not shards and not plan:
        raise click.UsageError("name the shards' folders")
    folder = options.out_folder(out, options.current_project())
    check_writable(folder)
    matrix = collect_shards(shards, plan, folder)
    print_results(matrix.cells, folder)
    return exit_code(matrix.cells)
