"""The options that say how to run a model, shared by `check` and its follow-up commands."""

from __future__ import annotations

import functools
import inspect
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tfmatrix.cli import options

if TYPE_CHECKING:
    from tfmatrix.model.versions import RuntimeTerms
    from tfmatrix.results.answers import CheckOptions

Command = Callable[..., Any]


def own_models(steps_help: str) -> Callable[[Command], Command]:
    """Add the options. The command gets `baseline`, and all the others as `wanted`."""
    file = click.Path(exists=True, path_type=Path)
    many = functools.partial(click.option, multiple=True)

    def add(command: Command) -> Command:
        @options.releases("--baseline", help="The release to compare with. [the one that wrote it]")
        @many("--inputs", type=file, metavar="FILE", help="Your own calls or evaluation data.")
        @click.option("--batch", type=click.IntRange(1), metavar="N", help="Rows in a call. [32]")
        @click.option("--labels", metavar="COLUMN", help="Give the accuracy by this column.")
        @click.option(
            "--max-accuracy-drop",
            type=click.FloatRange(0, 1, max_open=True),
            metavar="X",
            help="Judge by accuracy: 0.01 is one point.",
        )
        @click.option(
            "--pixels",
            type=_checked("parse_pixels"),
            metavar="LOW..HIGH",
            help="The range of images. [the usual]",
        )
        @options.uses
        @click.option("--no-compile", is_flag=True, help="Load a Keras file with compile=False.")
        @click.option(
            "--build",
            type=_checked("check_function"),
            metavar="FILE.py:FUNCTION",
            help="Makes the model for a file of weights.",
        )
        @click.option(
            "--as-of",
            type=_checked("check_as_of"),
            metavar="DAY|release",
            help="Install the target as of then. [today]",
        )
        @click.option(
            "--python",
            type=_checked("check_python"),
            metavar="3.N",
            help="For both sides. [one that both have]",
        )
        @many("--with", "packages", metavar="PACKAGE", help="Install this too.")
        @many("--import", "imports", metavar="MODULE", help="Import this, or FILE.py, first.")
        @many("--env", "variables", metavar="NAME[=VALUE]", help="Set or pass on this variable.")
        @options.steps(steps_help)
        @options.runtimes
        @click.option(
            "--quantize",
            type=click.Choice(["dynamic", "float16", "int8"], case_sensitive=False),
            help="Convert to TFLite in this way.",
        )
        @many(
            "--set",
            "settings",
            type=_checked("check_setting"),
            metavar="STEP.OPTION=VALUE",
            help="Run a step with this option.",
        )
        @options.device
        @click.option(
            "--tolerance", type=click.FloatRange(0), metavar="X", help="For floats. [by type]"
        )
        @click.option("--no-safe-mode", is_flag=True, help="Let Keras run code that a file holds.")
        @functools.wraps(command)
        def with_options(**given: Any) -> Any:
            names = given.keys() & inspect.signature(_check_options).parameters
            return command(wanted=_check_options(**{n: given.pop(n) for n in names}), **given)

        return with_options

    return add


def _checked(function: str) -> Callable[[str], Any]:
    """A flag is read as its key in matrix.yaml is. That module is imported only when needed."""

    def value(text: str) -> Any:
        from tfmatrix.config import fields
        from tfmatrix.errors import Invalid

        try:
            return getattr(fields, function)(text)
        except Invalid as error:
            raise click.BadParameter(f"{error}. {error.hint}".strip()) from None

    return value


def _check_options(
    inputs: tuple[Path, ...],
    packages: tuple[str, ...],
    imports: tuple[str, ...],
    variables: tuple[str, ...],
    steps: tuple[str, ...],
    runtimes: RuntimeTerms,
    quantize: str | None,
    settings: tuple[str, ...],
    device: str | None,
    tolerance: float | None,
    batch: int | None,
    no_safe_mode: bool,
    labels: str | None,
    max_accuracy_drop: float | None,
    pixels: tuple[float, float] | None,
    uses: tuple[str, ...],
    no_compile: bool,
    build: str | None,
    as_of: str | None,
    python: str | None,
    against: Path | None = None,
    perf: bool = False,
    max_slowdown: float | None = None,
) -> CheckOptions:
    from tfmatrix.config.fields import check_requirement, check_variables
    from tfmatrix.errors import Invalid
    from tfmatrix.results.answers import CheckOptions
    from tfmatrix.runtimes.registry import runtime_texts
    from tfmatrix.steps.settings import QUANTIZING

    for name in (text for text in variables if "=" not in text and text not in os.environ):
        raise click.BadParameter(
            f"{name} is not set. Set it, or write NAME=VALUE.", param_hint="--env"
        )
    pairs = (t.partition("=")[::2] if "=" in t else (t, os.environ[t]) for t in variables)
    numbers = {"--tolerance": tolerance, "--max-slowdown": max_slowdown}
    for flag, number in (numbers | {"--max-accuracy-drop": max_accuracy_drop}).items():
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
            labels=labels,
            max_accuracy_drop=max_accuracy_drop,
            pixels=pixels,
            against=os.path.relpath(against) if against else None,
            uses=uses,
            compile=not no_compile,
            build=os.path.relpath(build) if build else None,
            as_of=as_of,
            python=python,
            runtimes=runtime_texts(runtimes),
            settings=(*settings, QUANTIZING[quantize]) if quantize else settings,
            device=device,
            safe_mode=not no_safe_mode,
            perf=perf or max_slowdown is not None,
            max_slowdown=max_slowdown,
            variables={**check_variables(dict(pairs))},
        )
    except Invalid as error:
        raise click.BadParameter(f"{error}. {error.hint}", param_hint=["--with", "--env"]) from None
