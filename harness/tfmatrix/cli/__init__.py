"""The `tfmatrix` command: one short module a command, and one error handler."""

import atexit
import gc
import importlib
import math
import os
import signal
import time
import traceback
from typing import Any

import click

from tfmatrix.errors import Cancelled, Exit, TfmatrixError, is_disk_full
from tfmatrix.words import safe

COMMANDS = (
    "run",
    "plan",
    "collect",
    "check",
    "inspect",
    "downgrade",
    "explain",
    "hunt",
    "backports",
    "bisect",
    "diff",
    "accept",
    "repro",
    "report",
    "validate",
    "init",
    "envs",
)
#: For so long after an interrupt, another is ignored.
REPORT_SECONDS = 10


class _Commands(click.Group):
    """Commands import what they need when they run, so that `--help` stays quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"tfmatrix.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            _set_up_process()
            ctx.exit(super().invoke(ctx) or Exit.OK)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except TfmatrixError as error:
            _complain(str(error))
            ctx.exit(error.exit)
        except (KeyboardInterrupt, Cancelled):
            _complain("Interrupted.")
        except OSError as error:
            full = is_disk_full(error)
            _complain("the disk is full\n  Free some space, and run again." if full else str(error))
        except Exception:  # Python would exit 1, which here means that TensorFlow failed
            _complain(traceback.format_exc() + "This is a bug in tfmatrix.")
        ctx.exit(Exit.FAULT)


def _set_up_process() -> None:
    # What we build is large, long-lived and free of cycles, so the collector only costs time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads every package
    # A CI runner cancels with SIGTERM, and a closed terminal sends SIGHUP. Both get the results.
    last = -math.inf

    def interrupt(*_: object) -> None:
        """Take signals that come close together as one, since `timeout` sends two."""
        nonlocal last
        if time.monotonic() - last > REPORT_SECONDS:
            last = time.monotonic()
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # under `nohup` the run goes on
        signal.signal(signal.SIGHUP, interrupt)


def _complain(text: str) -> None:
    click.echo(safe(text), err=True)


@click.group("tfmatrix", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tfmatrix", prog_name="tfmatrix")
def main() -> None:
    """Measure what happens to a TensorFlow model across releases.

    Exit codes: 0 all as expected, 1 something unexpected was measured, 2 bad input,
    3 a fault left cells unresolved or nothing could be measured.
    """
