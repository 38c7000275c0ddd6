from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING

import click

from harness.cli import options
from harness.errors import BadInput, Exit, Fault, Problem, suggest

if TYPE_CHECKING:
    from harness.envs.cache import Cache
    from harness.envs.environments import Environments


@contextlib.contextmanager
def _opened() -> Iterator[tuple[Cache, Environments]]:
    from harness.envs.cache import Cache, cache_root
    from harness.envs.environments import Environments
    from harness.model.progress import Progress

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
    from harness.report.text import columns, open_console, unbroken
    from harness.words import counted

    with _opened() as (cache, environments):
        stamps = environments.stock.stamps()
    if as_json:
        click.echo(json.dumps([asdict(stamp) for stamp in stamps], indent=2))
        return
    console = open_console()
    rows = [
        (
            s.id,
            s.backend,
            s.python,
            _size(s.size),
            f"{datetime.fromtimestamp(s.last_used):%F %R}",
            s.name,
        )
        for s in stamps
    ]
    if rows:
        columns(console, [("id", "back end", "Python", "size", "last used", "environment"), *rows])
    used, budget = _size(sum(stamp.size for stamp in stamps)), _size(environments.stock.budget)
    unbroken(console, f"{counted(len(stamps), 'environment')}, {used} of {budget}, in {cache.root}")


@command.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", "everything", is_flag=True, help="Every one that no run is using.")
def prune(ids: tuple[str, ...], everything: bool) -> Exit:
    """Remove the named ones, or as many as exceed the budget. Results are kept.

    Cached results that only another version of tfmatrix could use are removed.
    """
    from harness.run.session import STEPS_SHARE
    from harness.run.step_cache import trim_steps

    with _opened() as (cache, environments):
        stock = environments.stock
        stamps = {stamp.id: stamp for stamp in stock.stamps()}
        for name in ids:
            if name not in stamps:
                raise BadInput(Problem(f"there is no environment '{name}'", suggest(name, stamps)))
        status = Exit.OK
        removed = [] if ids or everything else stock.make_room()
        for stamp in stamps.values() if everything else map(stamps.__getitem__, ids):
            try:
                if stock.remove(stamp.id, stamp.backend):
                    removed.append(stamp)
                else:
                    click.echo(f"Kept {stamp.name}: a run is using it.")
            except Fault as fault:
                click.echo(f"Kept {stamp.name}: {fault}", err=True)
                status = Exit.FAULT
        if removed or everything:
            stock.drop_downloads()
        with cache.lock("artifacts", wait=False) as alone:
            if alone and not ids:
                trim_steps(cache, int(stock.budget * STEPS_SHARE), keep_others=0)
    for stamp in removed:
        click.echo(f"Removed {stamp.name} ({stamp.backend}).")
    click.echo(f"Freed {_size(sum(stamp.size for stamp in removed))}.")
    return status


@command.command()
@click.argument("pythons", nargs=-1, metavar="[PYTHON]...")
def base(pythons: tuple[str, ...]) -> None:
    """Make base images from this machine's Pythons, with no registry. [3.8 3.10 3.11]"""
    import re

    from harness.envs.docker.engine import Engine
    from harness.envs.docker.local_base import make_base

    for minor in pythons:
        if not re.fullmatch(r"3\.\d+", minor):
            raise BadInput(Problem(f"'{minor}' is not a Python minor", "Write it like 3.11."))
    engine = Engine()
    with _opened() as (cache, environments):
        for minor in pythons or ("3.8", "3.10", "3.11"):
            python = environments.pythons.find([minor], "the base image")
            with cache.scratch() as scratch:
                click.echo(f"{make_base(engine, python, scratch)} has Python {python.version}.")
