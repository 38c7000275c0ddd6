from pathlib import Path

import click

from tfmatrix.cli import options


@click.command("inspect")
@click.argument("path", metavar="MODEL", type=Path)
@options.as_json
def command(path: Path, as_json: bool) -> None:
    """Predict which releases load a model, offline and without TensorFlow."""
    import tempfile

    from tfmatrix.formats.discovery import find_model
    from tfmatrix.formats.protos import read_model
    from tfmatrix.formats.savedmodel.blockers import inspect_model
    from tfmatrix.report.inspection import print_inspection
    from tfmatrix.report.text import open_console

    with tempfile.TemporaryDirectory() as scratch:
        model = find_model(path, Path(scratch))
        found = inspect_model(read_model(model.folder))
    if as_json:
        click.echo(found.model_dump_json(indent=2))
    else:
        print_inspection(open_console(), model.name, found)
