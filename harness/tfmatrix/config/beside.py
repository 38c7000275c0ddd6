"""List the files beside a case that its code may be given.

What tfmatrix itself writes is left out: it changes with every run, and so would the cache key.
"""

import glob
import os
import re
from collections.abc import Iterable, Iterator

from tfmatrix.config.document import encoding_of
from tfmatrix.files import own_names

MAX_FILES = 10_000
#: Every job that runs the case's code gets a copy of these files.
MAX_BYTES = 256 << 20
_NAMES_A_MODEL = re.compile(r"""(^|[{,])\ufeff?\s*["']?(saved_)?model["']?\s*:""", re.MULTILINE)


def looks_like_a_case(path: str) -> bool:
    with open(path, "rb") as file:
        raw = file.read(1 << 20)
    text = raw.decode(encoding_of(raw), "replace")
    return "title" in text and bool(_NAMES_A_MODEL.search(text))


def within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def may_pass(path: str, folder: str, root: str) -> bool:
    """Whether a path that code in `folder` names is below `root`, not hidden, and not ours."""
    if not within(path, root) or within(folder, path) or f"{os.sep}." in path[len(root) :]:
        return False
    while len(path) > len(root) and not within(folder, path):
        path, name = os.path.split(path)
        if name in own_names(path, [name]):
            return False
    return True


def files_below(path: str, root: str, without_ours: bool = False) -> Iterator[str]:
    """A file, or the files in a folder. A link must not carry one in from outside `root`."""
    real = os.path.realpath(root)
    if os.path.isfile(path) and within(os.path.realpath(path), real):
        yield path
    for folder, folders, names in os.walk(path):
        ours = own_names(folder, [*folders, *names]) if without_ours else set()
        folders[:] = [n for n in folders if n != "__pycache__" and n[0] != "." and n not in ours]
        files = (os.path.join(folder, name) for name in names if name not in ours)
        yield from (f for f in files if os.path.isfile(f) and within(os.path.realpath(f), real))


def matching(patterns: Iterable[str], folders: Iterable[str], root: str) -> Iterator[str]:
    """The files that any of the glob patterns finds."""
    for folder in folders:
        for pattern in (p for p in patterns if not os.path.isabs(p) and "**" not in p):
            for name in glob.iglob(pattern, root_dir=folder):
                path = os.path.normpath(os.path.join(folder, name))
                if os.path.isfile(path) and may_pass(path, folder, root) and _is_data(path):
                    yield from files_below(path, root)


def everything(folders: Iterable[str], root: str, python: bool) -> set[str] | None:
    """All the data below the folders, with Python files if asked. None if that is too much."""
    found, size = set(), 0
    for folder in folders:
        for path in files_below(folder, root, without_ours=True):
            name = os.path.basename(path)
            unread = name.startswith(".") or name.endswith((".log", ".pyc"))
            if not unread and (python if name.endswith(".py") else _is_data(path)):
                found.add(path)
                size += os.path.getsize(path)
            if len(found) > MAX_FILES or size > MAX_BYTES:
                return None
    return found


def _is_data(path: str) -> bool:
    """Editing an expectation or a setting must not rerun a case, so those files are not data."""
    if not os.access(path, os.R_OK) or os.path.basename(path) in ("matrix.yaml", "matrix.yml"):
        return False
    return not (path.lower().endswith((".yaml", ".yml")) and looks_like_a_case(path))
