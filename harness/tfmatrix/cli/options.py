"""Options that several commands share."""

from __future__ import annotations

import functools
import inspect
import json
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tfmatrix.errors import suggest
from tfmatrix.model.backends import BACKEND_CHOICES
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker.subjects import RUNTIMES

if TYPE_CHECKING:
    from tfmatrix.model.project import Device, Project
    from tfmatrix.model.versions import RuntimeTerms, Term
    from tfmatrix.results.stored import CheckOptions

F = TypeVar("F", bound=Callable[..., Any])


def current_project() -> Project:
    from tfmatrix.config.project import load_project

    return load_project(Path.cwd())


def out_folder(out: Path | None, project: Project, name: str) -> Path:
    return out.absolute() if out else project.root / "results" / name


def results_to_write(out: Path | None, project: Project, check: bool = False) -> Path:
    """By default `results/latest`, unless that would replace the results of the other command."""
    from tfmatrix.results.folder import holds_a_check

    latest = out_folder(out, project, "latest")
    if out or holds_a_check(latest) in (None, check):
        return latest
    return latest.with_name("check" if check else "run")


def results_to_read(given: Path | None, project: Project, cell: str = "") -> Path:
    """By default the newest that `run` or `check` wrote, of those that have the cell."""
    if given:
        return given.absolute()
    start = f'{{"id": {json.dumps(cell.partition("@")[0])[:-1]}'.encode()

    def merit(folder: Path) -> tuple[bool, float]:
        if not (file := folder / "matrix.json").is_file():
            return False, 0
        return bool(cell) and start in file.read_bytes(), file.stat().st_mtime

    return max((project.root / "results" / n for n in ("latest", "run", "check")), key=merit)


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
    from tfmatrix.model.versions import parse_runtimes

    try:
        return parse_runtimes(texts)
    except Invalid as error:
        raise click.BadParameter(f"{error}. {error.hint}") from None


def releases(*names: str, help: str, required: bool = False) -> Callable[[F], F]:
    return click.option(
        *names, metavar="RELEASES", multiple=True, callback=_terms, help=help, required=required
    )


def steps(flag: str, metavar: str, help: str) -> Callable[[F], F]:
    return click.option(flag, "steps", metavar=metavar, multiple=True, callback=_steps, help=help)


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
    help=f"Releases of {' or '.join(RUNTIMES)}, such as {min(RUNTIMES)}=3.10..latest.",
)
tolerance = click.option(
    "--tolerance", type=click.FloatRange(0), metavar="X", help="For floats. [by type]"
)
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
        steps("--steps", "NAMES", help="Only these steps, and those that they read from."),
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


def one_device(project: Project, names: tuple[str, ...]) -> Device:
    from tfmatrix.commands.run import find_devices

    if len(names) > 1:
        raise click.UsageError("--device takes one device here")
    return find_devices(project, names or ["cpu"])[0]


def own_models(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that say how to run a model. The command gets most of them as `wanted`."""
    file = click.Path(exists=True, path_type=Path)
    many = functools.partial(click.option, multiple=True)

    @releases("--baseline", help="The release to compare with. [the one that wrote it]")
    @many("--inputs", type=file, metavar="FILE", help="Your own calls or evaluation data.")
    @click.option("--batch", type=click.IntRange(1), metavar="N", help="Rows in a call. [32]")
    @many("--with", "packages", metavar="PACKAGE", help="Install this too.")
    @many("--import", "imports", metavar="MODULE", help="Import this, or FILE.py, first.")
    @many("--env", "variables", metavar="NAME[=VALUE]", help="Set this variable, or pass it on.")
    @functools.wraps(command)
    def with_options(**given: Any) -> Any:
        names = given.keys() & inspect.signature(_check_options).parameters
        return command(wanted=_check_options(**{name: given.pop(name) for name in names}), **given)

    return with_options


def _check_options(
    inputs: tuple[Path, ...],
    packages: tuple[str, ...],
    imports: tuple[str, ...],
    variables: tuple[str, ...],
    steps: tuple[str, ...] = (),
    tolerance: float | None = None,
    batch: int | None = None,
    no_safe_mode: bool = False,
    perf: bool = False,
    max_slowdown: float | None = None,
    runtimes: RuntimeTerms | None = None,
) -> CheckOptions:
    from tfmatrix.config.fields import check_requirement, check_variables
    from tfmatrix.errors import Invalid
    from tfmatrix.results.stored import CheckOptions

    for name in (text for text in variables if "=" not in text and text not in os.environ):
        raise click.BadParameter(
            f"{name} is not set. Set it, or write NAME=VALUE.", param_hint="--env"
        )
    pairs = (t.partition("=")[::2] if "=" in t else (t, os.environ[t]) for t in variables)
    for flag, number in (("--tolerance", tolerance), ("--max-slowdown", max_slowdown)):
        if number is not None and not math.isfinite(number):
            raise click.BadParameter("it must be a finite number", param_hint=flag)
    try:
        return CheckOptions(
            inputs=tuple(dict.fromkeys(map(os.path.relpath, inputs))),
            steps=steps,
            tolerance=tolerance,
            packages=tuple(map(check_requirement, packages)),
            imports=imports,
            batch=batch,
            runtimes=tuple(f"{n}={s.text}" for n, spans in (runtimes or {}).items() for s in spans),
            safe_mode=not no_safe_mode,
            perf=perf or max_slowdown is not None,
            max_slowdown=max_slowdown,
            variables={**check_variables(dict(pairs))},
        )
    except Invalid as error:
        raise click.BadParameter(f"{error}. {error.hint}", param_hint=["--with", "--env"]) from None
