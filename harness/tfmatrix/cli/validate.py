import click

from tfmatrix.cli import options
from tfmatrix.errors import BadInput, Exit, Problem


@click.command("validate")
@click.argument("names", nargs=-1, metavar="[CASE_FILE_OR_FOLDER]...")
@options.as_json
def command(names: tuple[str, ...], as_json: bool) -> Exit:
    """Check matrix.yaml and the cases, offline and without TensorFlow."""
    from tfmatrix.config.discovery import load_cases
    from tfmatrix.config.project import model_problems

    project = options.current_project()
    paths = [path for profile in project.profiles.values() for path in profile.cases]
    own = [path for path in paths if path.is_relative_to(project.root)]
    cases = load_cases(names or dict.fromkeys(own or paths), project)
    problems = [
        Problem("this expectation has no reason", "Say why it fails, under `reason`.", entry.where)
        for case in cases
        for entry in case.expectations
        if not entry.reason
    ]
    problems += [] if names else model_problems(project, project.models)
    if problems:
        raise BadInput(*problems)
    if as_json:
        options.print_json(cases=[case.id for case in cases])
    else:
        click.echo("1 case is valid." if len(cases) == 1 else f"{len(cases)} cases are valid.")
    return Exit.OK
