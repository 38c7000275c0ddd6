"""Notice when the code of a job changes, so that somebody decides whether its version must rise.

`python -m tools.job_versions` records the jobs whose versions were raised. With `--same-results`,
it also records those whose code changed in a way that cannot change a result.
"""

import ast
import functools
import importlib
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import tfmatrix
from tfmatrix.envs.modules import imported_by
from tfmatrix.files import digest
from tfmatrix.jobs.job import HARNESS_VERSION, JobKind
from tfmatrix.runtimes.runtime import Runtime
from tfmatrix.steps.registry import HARNESS

PACKAGE = Path(tfmatrix.__file__).parent
RECORDED = Path(__file__).resolve().parents[1] / "tests" / "unit" / "job_versions.txt"
#: The host's code that sets a job's variables, mounts and limits, or decides how it ended.
_HARNESS_FILES = """
    envs/backend.py envs/confinement.py envs/docker/container.py envs/venv.py jobs/case_code.py
    jobs/combine.py jobs/job.py jobs/step.py logs.py run/cells.py run/pool.py run/runner.py
    run/scrub.py run/sharing.py run/supervisor.py runtimes/runtime.py steps/across.py
    steps/attempt.py
""".split()
#: Modules that a job imports by a name which it works out while it runs.
_LOADERS = ["runtimes.keras_load", "runtimes.load", "runtimes.session", "runtimes.tflite.bundled"]
_ALSO = dict.fromkeys(("describe", "explore", "runners_up", "save", "timing"), _LOADERS)


class Entry(NamedTuple):
    """A job's version, after the harness's, and the digest of its code."""

    version: str
    digest: str


def sources() -> dict[str, bytes]:
    return {p.relative_to(PACKAGE).as_posix(): p.read_bytes() for p in PACKAGE.rglob("*.py")}


def current(files: Mapping[str, bytes]) -> dict[str, Entry]:
    """A job's code is the host's module that declares it, and all that it needs of the worker."""
    worker = {n.removeprefix("worker/"): files[n] for n in files if n.startswith("worker/")}

    def entry(version: str, host: list[str], modules: list[str]) -> Entry:
        names = [*host, *(f"worker/{name}" for name in imported_by(modules, worker))]
        return Entry(version, digest([_digest(files[name]) for name in names])[:12])

    found = {
        HARNESS: entry(str(HARNESS_VERSION), _HARNESS_FILES, ["__main__", "tensorflow.subject"])
    }
    for name, (kind, host) in sorted(_kinds().items()):
        version = f"{HARNESS_VERSION}.{kind.version}"
        found[name] = entry(version, sorted(host), [*kind.modules, *_ALSO.get(name, ())])
    return found


def recorded() -> dict[str, Entry]:
    lines = (line.split() for line in RECORDED.read_text().splitlines())
    return {name: Entry(*rest) for name, *rest in lines}


def changed_without_a_version(now: Mapping[str, Entry]) -> list[str]:
    return [
        n
        for n, was in recorded().items()
        if n in now and now[n] != was and now[n].version == was.version
    ]


@functools.cache
def _kinds() -> dict[str, tuple[JobKind, set[str]]]:
    """Every kind of job in the package, with the files that declare it."""
    found: dict[str, tuple[JobKind, set[str]]] = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        name = path.relative_to(PACKAGE)
        if name.parts[0] in ("worker", "builtin") or not _declares_a_job(path.read_text()):
            continue
        dotted = ".".join(("tfmatrix", *name.with_suffix("").parts)).removesuffix(".__init__")
        module = importlib.import_module(dotted)
        for value in (getattr(module, key) for key in _assigned(ast.parse(path.read_bytes()))):
            kinds = (
                value.jobs if isinstance(value, Runtime) else [value] * isinstance(value, JobKind)
            )
            for kind in kinds:
                known, files = found.setdefault(kind.name, (kind, set()))
                assert known.code == kind.code, f"two kinds of job are called {kind.name}"
                files.add(name.as_posix())
    return found


def _declares_a_job(text: str) -> bool:
    return "JobKind(" in text or "tfmatrix.runtimes.runtime import" in text


def _assigned(module: ast.Module) -> Iterator[str]:
    for node in (node for node in module.body if isinstance(node, ast.Assign)):
        yield from (target.id for target in node.targets if isinstance(target, ast.Name))


@functools.cache
def _digest(code: bytes) -> str:
    return digest(_meaning(ast.parse(code)))


def _meaning(node: object) -> object:
    """A syntax tree without comments, docstrings and layout, in a form that Pythons agree on."""
    if isinstance(node, list):
        return [_meaning(item) for item in node if not _is_a_docstring(item)]
    if isinstance(node, ast.JoinedStr):  # Python 3.12 adds empty texts to some of these
        return [_meaning(part) for part in node.values if getattr(part, "value", None) != ""]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = ((key, _meaning(value)) for key, value in ast.iter_fields(node) if value is not None)
    return [type(node).__name__, {key: value for key, value in fields if value != []}]


def _is_a_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def main(*flags: str) -> None:
    now = current(sources())
    if (unraised := changed_without_a_version(now)) and "--same-results" not in flags:
        sys.exit(
            f"These jobs have new code under their old versions: {', '.join(unraised)}.\n"
            "Raise the versions. If no result can change, add `-- --same-results` instead."
        )
    RECORDED.write_text("".join(f"{name} {' '.join(entry)}\n" for name, entry in now.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
