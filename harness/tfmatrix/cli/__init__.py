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

#: By who uses them, the commands and what `--help` says of each.
GROUPS = {
    "To check your own models": {
        "check": "Say whether an upgrade is safe for your models.",
        "inspect": "Predict which releases load a model, offline.",
        "init": "Write a matrix.yaml for a folder of models or cases.",
        "migrate": "Write a proven Keras 3 file of a Keras model.",
        "explain": "Reduce a failing model to the layer or ops at fault.",
        "bisect": "Find the release at which an outcome changes.",
        "downgrade": "Write a proven copy of a model for an older release.",
        "repro": "Make a folder for an upstream bug report.",
    },
    "To write and run cases": {
        "run": "Run cases on releases, and print the table.",
        "validate": "Check matrix.yaml and the cases, offline.",
        "accept": "Write unexpected failures into their cases.",
        "diff": "Show what changed between two runs.",
        "backports": "Find the branches that got a fix.",
        "hunt": "Look for wrong answers in random graphs.",
    },
    "To publish a table": {
        "plan": "Freeze a run's cells, and split them into shards.",
        "collect": "Merge the shards of one plan.",
        "report": "Write a static site from results.",
    },
    "To manage the cache": {"envs": "List or prune the cached environments."},
}
COMMANDS = [name for group in GROUPS.values() for name in group]
#: For so long after an interrupt, another is ignored.
REPORT_SECONDS = 10


class _Commands(click.Group):
    """Commands import what they need when they run, so that `--help` stays quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in group.items()])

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
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # under `nohup` the run continues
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
