"""Options that several commands share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tfmatrix.errors import suggest
from tfmatrix.jobs.step import USES
from tfmatrix.model.backends import BACKEND_CHOICES
from tfmatrix.runtimes.registry import LINES
from tfmatrix.steps.registry import STEPS

if TYPE_CHECKING:
    from tfmatrix.model.project import Project
    from tfmatrix.model.versions import RuntimeTerms, Term

F = TypeVar("F", bound=Callable[..., Any])


def current_project() -> Project:
    from tfmatrix.config.project import load_project

    return load_project(Path.cwd())


def _terms(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> tuple[Term, ...]:
    from tfmatrix.errors import Invalid
    from tfmatrix.model.versions import parse_terms

    try:
        return parse_terms(texts) if texts else ()
    except Invalid as error:
        raise click.BadParameter(f"{error}. {error.hint}") from None


def _names(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.strip() for text in texts for name in text.split(",") if name.strip())
    if texts and not names:
        raise click.BadParameter("nothing is named")
    return names


def _steps(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.lower() for name in _names(ctx, param, texts))
    for name in names:
        if name not in STEPS:
            raise click.BadParameter(f"unknown step '{name}'. {suggest(name, STEPS)}")
    return names


def _uses(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    names = {name.lower() for name in _names(ctx, param, texts)}
    for name in sorted(names - set(USES)):
        raise click.BadParameter(f"unknown use '{name}'. {suggest(name, USES)}")
    return tuple(name for name in USES if name in names)


def _variant(
    ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]
) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter(f"'{text}' is not KEY=VALUE")
        wanted.setdefault(key, []).append(value)
    return wanted


def _runtimes(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> RuntimeTerms:
    from tfmatrix.errors import Invalid
    from tfmatrix.runtimes.registry import parse_runtimes

    try:
        return parse_runtimes(texts)
    except Invalid as error:
        raise click.BadParameter(f"{error}. {error.hint}") from None


def releases(*names: str, help: str, required: bool = False) -> Callable[[F], F]:
    return click.option(
        *names, metavar="RELEASES", multiple=True, callback=_terms, help=help, required=required
    )


def steps(help: str) -> Callable[[F], F]:
    return click.option(
        "--steps", "--step", "steps", metavar="NAMES", multiple=True, callback=_steps, help=help
    )


def out(default: str) -> Callable[[F], F]:
    path = click.Path(file_okay=False, path_type=Path)
    return click.option("--out", type=path, metavar="DIR", help=f"Where to write. [{default}]")


devices = click.option(
    "--device", "devices", metavar="NAMES", multiple=True, callback=_names, help="Such as cpu,gpu."
)
variant = click.option(
    "--variant", metavar="KEY=VALUE", multiple=True, callback=_variant, help="Only these variants."
)
runtimes = click.option(
    "--runtime",
    "runtimes",
    metavar="NAME=RELEASES",
    multiple=True,
    callback=_runtimes,
    help=f"Releases of {', '.join(LINES)}, such as {min(LINES)}=3.10..latest.",
)
uses = click.option(
    "--use",
    "uses",
    metavar="NAMES",
    multiple=True,
    callback=_uses,
    help=f"Of {', '.join(USES)}. [all that work now]",
)
device = click.option("--device", metavar="NAME", help="Such as gpu or cpu-no-onednn. [cpu]")
include_data = click.option(
    "--include-data",
    is_flag=True,
    help="Include your own model and data, or text that quotes them.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")


backend = click.option(
    "--backend",
    type=click.Choice(BACKEND_CHOICES, case_sensitive=False),
    help="Where the environments live.",
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


def print_json(stored: object = None, /, **keys: object) -> None:
    """Print what `--json` asks for: a record that has its format, or else an object of `keys`."""
    import pydantic_core

    from tfmatrix.files import FORMAT

    data = {"format": FORMAT, **keys} if stored is None else stored
    click.echo(pydantic_core.to_json(data, indent=2).decode())


def plan(help: str) -> Callable[[F], F]:
    path = click.Path(exists=True, path_type=Path)
    return click.option("--plan", type=path, metavar="FILE", help=help)


def selection(command: F) -> F:
    """Add the options with which `run` and `plan` choose their cells."""
    for option in (
        click.option(
            "--all-releases", is_flag=True, help="Every patch and candidate, not the newest."
        ),
        variant,
        steps("Only these steps, and those that they read from."),
        devices,
        runtimes,
        releases("--via", "vias", help="Re-save on these between the writer and the reader."),
        releases("--writer", "writers", help="Save on these, and read on each of --tf."),
        releases("--tf", help="Such as 2.15,2.7..2.10,latest,nightly or a wheel's path."),
        click.option("--profile", metavar="NAME", help="A profile of matrix.yaml. [quick]"),
        click.argument("cases", nargs=-1, metavar="[CASE_FILE_OR_FOLDER]..."),
    ):
        command = option(command)
    return command


def machine(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that say how to measure. The command gets them as one `machine`."""

    @backend
    @click.option("--jobs", type=click.IntRange(1), metavar="N", help="Steps at once. [cores]")
    @click.option("--no-cache", is_flag=True, help="Measure every step again.")
    @click.option(
        "--allow",
        type=click.Path(exists=True, resolve_path=True),
        metavar="PATH",
        multiple=True,
        help="Let jobs read and write this file or folder.",
    )
    @click.option("--allow-network", is_flag=True, help="Let jobs open connections.")
    @click.option("--no-sandbox", is_flag=True, help="On venv, run jobs with all your rights.")
    @functools.wraps(command)
    def with_machine(backend: str | None, jobs: int | None, no_cache: bool, **rest: Any) -> Any:
        from tfmatrix.model.isolation import Access
        from tfmatrix.run.runner import Machine

        address = rest.pop("scheduler", None)
        access = Access(rest.pop("allow"), rest.pop("allow_network"), not rest.pop("no_sandbox"))
        return command(machine=Machine(backend, jobs, not no_cache, address, access), **rest)

    return with_machine
