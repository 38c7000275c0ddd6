"""Every chore is a session. `nox` alone runs the linters and the tests."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import nox

nox.options.sessions = ["lint", "tests"]
nox.options.reuse_venv = "yes"

# By file, since a file's tests share their runs.
PARALLEL = ("--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder")


def install(session: nox.Session, extra: str = "") -> None:
    session.install("--quiet", "--editable", f".[{extra}]" if extra else ".")


def apt_install(session: nox.Session, *packages: str) -> None:
    session.run("apt-get", "update", "-qq", external=True)
    install = ("apt-get", "install", "-qq", "--no-install-recommends", *packages)
    session.run(*install, external=True, silent=True)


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
    """The quick tests, and then those on real TensorFlow releases, Docker and a browser."""
    install(session, "dev")
    if not any(map(shutil.which, ("chromium", "google-chrome"))):
        if os.geteuid() == 0 and shutil.which("apt-get"):
            apt_install(session, "chromium", "fonts-dejavu-core")
        else:
            session.run("playwright", "install", "chromium")
    if not any(Path("/usr/share/vulkan/icd.d").glob("lvp_*")):
        if os.geteuid() == 0 and shutil.which("apt-get"):
            apt_install(session, "mesa-vulkan-drivers", "libvulkan1")
        else:
            session.warn("One test needs a Vulkan driver, such as that of mesa-vulkan-drivers.")
    if not session.posargs:
        session.run("pytest", "tests/unit", "--numprocesses=auto")
    session.run("pytest", *(session.posargs or ("tests/real", *PARALLEL, "-m", "not long")))


@nox.session
def unit(session: nox.Session) -> None:
    """The quick loop: the tests that need no TensorFlow, no Docker and no network."""
    install(session, "dev")
    session.run("pytest", "tests/unit", "--numprocesses=auto", *session.posargs)


@nox.session
def ground_truth(session: nox.Session) -> None:
    """Find the known backports and boundaries again, across some forty releases."""
    install(session, "dev")
    session.run("pytest", "tests/ground_truth", *session.posargs)
    if not session.posargs:
        session.run("pytest", "tests/real", "-m", "long")


@nox.session
def traps(session: nox.Session) -> None:
    """Count the hidden differences that `check` calls safe: `-- --seed N --count N --keep DIR`."""
    install(session)
    session.run("python", "-m", "tools.traps", *session.posargs)


@nox.session
def migrations(session: nox.Session) -> None:
    """Count the seeded Keras 2 models that `migrate` gets right: `-- --seed N --count N`."""
    install(session)
    session.run("python", "-m", "tools.migrations", *session.posargs)


@nox.session
def fuzz(session: nox.Session) -> None:
    """Fuzz our parsers with atheris: `-- SECONDS [PARSER...]`, by default a minute for each.

    With no parser named, it also tries the files that are built to exhaust time or memory.
    """
    install(session)
    session.install("--quiet", "atheris")
    seconds, *names = session.posargs or ["60"]
    listed = session.run("python", "tests/fuzz", silent=True, stderr=subprocess.DEVNULL)
    for name in names or str(listed).split():
        session.run("python", "tests/fuzz", name, seconds, str(session.cache_dir / "fuzz"))
    if not names:
        session.run("python", "tests/fuzz/bombs.py")


@nox.session
def lint(session: nox.Session) -> None:
    """ruff on all code, strict mypy on the source, the order of imports, and the workflows."""
    install(session, "dev")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("lint-imports")
    session.run(*actionlint(session), external=True)


def actionlint(session: nox.Session) -> list[str]:
    if shutil.which("actionlint"):
        return ["actionlint"]
    if shutil.which("micromamba"):
        prefix = session.cache_dir.absolute() / "actionlint"
        if not prefix.exists():
            create = ("create", "-qy", "-p", str(prefix), "-c", "conda-forge", "actionlint")
            session.run("micromamba", *create, external=True, silent=True)
        return [str(prefix / "bin" / "actionlint")]
    mount = ("--volume", f"{os.getcwd()}:/repo:ro", "--workdir", "/repo")
    return ["docker", "run", "--rm", "--network=none", *mount, "rhysd/actionlint:1.7.7"]


@nox.session
def touched(session: nox.Session) -> None:
    """Run the cases that differ from a commit (main, unless named); the rest goes to `run`."""
    install(session)
    base, *rest = session.posargs or ["main"]
    python = os.path.join(session.bin, "python")
    listed = subprocess.check_output([python, "-m", "tools.touched", base], text=True)
    if listed:
        session.run("tfmatrix", "run", *listed.splitlines(), *rest)
    else:
        session.log("No case is touched.")


@nox.session
def rehearse(session: nox.Session) -> None:
    """Play two nights of the nightly workflow, in the shape of GitHub's runner."""
    install(session)
    session.run("python", "-m", "tools.rehearsal")


@nox.session
def schemas(session: nox.Session) -> None:
    """Write the JSON Schemas of case files and matrix.yaml."""
    install(session)
    session.run("python", "-m", "tfmatrix.config.schemas")


@nox.session
def versions(session: nox.Session) -> None:
    """Record each job's version beside the digest of its code: `-- --same-results` if it stays."""
    install(session)
    session.run("python", "-m", "tools.job_versions", *session.posargs)


@nox.session
def tables(session: nox.Session) -> None:
    """Dump the tables that `inspect` reads from each minor of TensorFlow and of Keras."""
    install(session)
    session.run("python", "-m", "tools.tables", *session.posargs)
    if not session.posargs:
        session.run("python", "-m", "tools.keras_tables")


@nox.session
def known(session: nox.Session) -> None:
    """Add the new releases to the upload times and locks that ship in the package."""
    install(session)
    session.run("python", "-m", "tools.known")


@nox.session
def op_rows(session: nox.Session) -> None:
    """Write the generated op rows. With `-- uncovered`, only list the XLA ops that have none."""
    install(session)
    session.run("python", "-m", "tools.op_rows", *session.posargs)


@nox.session
def archive(session: nox.Session) -> None:
    """Keep small models as some releases save them; by default, the newest nightly."""
    install(session)
    session.run("python", "-m", "tools.archive", *session.posargs)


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
