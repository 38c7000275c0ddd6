"""Every chore is a session. `nox` alone runs the tests and the linters."""

import os
import signal
import subprocess
import sys

import nox

nox.options.sessions = ["tests", "lint"]
nox.options.reuse_venv = "yes"

# By file, since a file's tests share their runs.
PARALLEL = ("--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder")


def install(session: nox.Session, extra: str = "") -> None:
    session.install("--quiet", "--editable", f".[{extra}]" if extra else ".")


@nox.session
def matrix(session: nox.Session) -> None:
    """`tfmatrix run`, with whatever follows `--`."""
    install(session)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches tfmatrix, which then reports
    # nox would turn every failure into exit 1, which here means that TensorFlow failed.
    done = subprocess.run(
        [os.path.join(session.bin, "tfmatrix"), "run", *session.posargs],
        cwd=session.invoked_from,
        check=False,
    )
    if done.returncode:
        sys.exit(done.returncode)


@nox.session
def tests(session: nox.Session) -> None:
    """The tests, on real TensorFlow releases and a real Docker engine."""
    install(session, "dev")
    session.run("pytest", *(session.posargs or PARALLEL))


@nox.session
def ground_truth(session: nox.Session) -> None:
    """Find the known backports and boundaries again, across some forty releases."""
    install(session, "dev")
    session.run("pytest", "tests/ground_truth", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """ruff on all code, strict mypy on the source, and the order of imports."""
    install(session, "dev")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def tables(session: nox.Session) -> None:
    """Dump the op tables that `inspect` reads from the first release of each minor."""
    install(session)
    session.run("python", "-m", "harness.analysis.savedmodel.dump", *session.posargs)


@nox.session
def score(session: nox.Session) -> None:
    """Score `inspect` against real loads of our models, and of any in the folders named."""
    install(session)
    session.run("python", "-m", "benchmarks.inspect_score", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Measure each speed target as a ratio, side by side. Name some parts, or get them all."""
    install(session, "dev")
    session.run("python", "-m", "benchmarks", *session.posargs)
