from __future__ import annotations

import contextlib
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import options
from tfmatrix.errors import BadInput, Exit, Problem

if TYPE_CHECKING:
    from tfmatrix.envs.cache import Cache
    from tfmatrix.envs.environments import Environments


@contextlib.contextmanager
def _opened() -> Iterator[tuple[Cache, Environments]]:
    from tfmatrix.envs.cache import Cache, cache_root
    from tfmatrix.envs.environments import Environments
    from tfmatrix.model.progress import Progress

    project = options.current_project()
    with contextlib.closing(Cache(cache_root())) as cache:
        yield cache, Environments(cache, project, "auto", Progress())


def _size(size: int) -> str:
    return f"{size / 2**30:.1f} GB"


@click.group("envs", invoke_without_command=True)
@options.as_json
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """List the cached virtualenvs and images, or prune them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_environments, as_json=as_json)


@command.command("list")
@options.as_json
def list_environments(as_json: bool) -> None:
    """List them, the least recently used first."""
    from tfmatrix.report.text import columns, open_console, unbroken
    from tfmatrix.words import counted

    with _opened() as (cache, environments):
        stamps = environments.installed.stamps()
    if as_json:
        options.print_json(environments=stamps)
        return
    console = open_console()
    used_at = {s: f"{datetime.fromtimestamp(s.last_used):%F %R}" for s in stamps}
    rows = [(s.id, s.backend, s.python, _size(s.size), used_at[s], s.name) for s in stamps]
    if rows:
        columns(console, [("id", "back end", "Python", "size", "last used", "environment"), *rows])
    used, budget = _size(sum(stamp.size for stamp in stamps)), _size(environments.installed.budget)
    unbroken(console, f"{counted(len(stamps), 'environment')}, {used} of {budget}, in {cache.root}")


@command.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", "everything", is_flag=True, help="Every one that no run is using.")
@options.as_json
def prune(ids: tuple[str, ...], everything: bool, as_json: bool) -> Exit:
    """Remove the named ones, or as many as exceed the budget. Results are kept.

    Cached results that only another version of tfmatrix could use are removed.
    """
    from tfmatrix.commands import prune as job

    with _opened() as (cache, environments):
        removed, kept = job.prune(cache, environments.installed, ids, everything)
    for stamp, fault in kept.items():
        click.echo(
            f"Kept {stamp.name}: {fault or 'a run is using it.'}", err=as_json or bool(fault)
        )
    for stamp in removed:
        click.echo(f"Removed {stamp.name} ({stamp.backend}).", err=as_json)
    click.echo(f"Freed {_size(sum(stamp.size for stamp in removed))}.", err=as_json)
    if as_json:
        options.print_json(removed=removed, kept=list(kept))
    return Exit.FAULT if any(kept.values()) else Exit.OK


@command.command()
@click.argument("pythons", nargs=-1, metavar="[PYTHON]...")
@options.as_json
def base(pythons: tuple[str, ...], as_json: bool) -> None:
    """Make base images from this machine's Pythons, with no registry. [3.8 3.10 3.11]"""
    import re

    from tfmatrix.envs.docker.engine import Engine
    from tfmatrix.envs.docker.local_base import make_base

    for minor in pythons:
        if not re.fullmatch(r"3\.\d+", minor):
            raise BadInput(Problem(f"'{minor}' is not a Python minor", "Write it like 3.11."))
    engine, images = Engine(), []
    with _opened() as (cache, environments):
        for minor in pythons or ("3.8", "3.10", "3.11"):
            python = environments.pythons.find([minor], "the base image")
            with cache.scratch() as scratch:
                images.append(make_base(engine, python, scratch))
            click.echo(f"{images[-1]} has Python {python.version}.", err=as_json)
    if as_json:
        options.print_json(images=images)
