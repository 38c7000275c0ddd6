from pathlib import Path

import click

from tfmatrix.errors import BadInput, Problem


@click.command("init")
@click.argument(
    "folder", required=False, default=".", type=click.Path(file_okay=False, path_type=Path)
)
def command(folder: Path) -> None:
    """Write a matrix.yaml and a first case, with schemas for your editor."""
    from tfmatrix.config.schemas import schemas
    from tfmatrix.config.starter import FILES
    from tfmatrix.files import shown, write_atomically

    files = FILES | {f"schemas/{name}": text for name, text in schemas().items()}
    taken = [name for name in (*files, "matrix.yml") if (folder / name).exists()]
    if taken:
        raise BadInput(*(Problem("this exists already", where=shown(folder / n)) for n in taken))
    for name, text in files.items():
        write_atomically(folder / name, text)
        click.echo(f"Wrote {shown(folder / name)}")
    click.echo("Now run `tfmatrix run`.")
