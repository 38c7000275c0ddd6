from pathlib import Path

import click

from tfmatrix.cli import options


@click.command("inspect")
@click.argument("path", metavar="MODEL_OR_FOLDER", type=Path)
@options.as_json
def command(path: Path, as_json: bool) -> None:
    """Predict which releases load a model, offline and without TensorFlow."""
    import json

    from tfmatrix.commands import inspect
    from tfmatrix.report.inspection import print_inspections
    from tfmatrix.report.text import open_console

    found = inspect.inspect(path)
    if as_json:
        click.echo(json.dumps(inspect.as_json(found), indent=2))
    else:
        print_inspections(open_console(), found)
