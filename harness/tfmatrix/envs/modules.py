"""Find which files of the worker some of its modules need."""

import ast
import functools
from collections.abc import Iterable, Mapping

from tfmatrix.envs.backend import WORKER_FILES


def imported_by(names: Iterable[str], files: Mapping[str, bytes] = WORKER_FILES) -> list[str]:
    """The files of these modules, and of all that they import from the worker."""
    queue, found = list(names), set()
    while queue:
        name = queue.pop().replace(".", "/")
        path = next((p for p in (f"{name}.py", f"{name}/__init__.py") if p in files), None)
        if path is None or path in found:
            continue
        queue += [name.rpartition("/")[0] or "__init__"]
        found.add(path)
        queue += _imports(path, files[path])
    return sorted(found)


@functools.cache
def _imports(path: str, code: bytes) -> tuple[str, ...]:
    """What a file imports from the worker. Of the names that it takes, only some are modules."""
    names = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = ".".join(filter(None, [*path.split("/")[: -node.level], node.module]))
            names += [module, *(f"{module}.{a.name}".lstrip(".") for a in node.names)]
    return tuple(names)
