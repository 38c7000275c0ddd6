"""Tell from a case's code, without running it, which files it may open besides those it names."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum

_OPENS_FILES = re.compile(
    r"open|glob|listdir|scandir|iterdir|walk|file|director|folder|pretrained|fromtxt|memmap|restore"
    r"|^(im)?read(?!_value|_?variable)|reader|^load|vocab|^asset$|(text|csv|record)\w*dataset"
    r"|^copy(2|tree)$|^(exists|system|run|check_output|check_call|connect)$|(?-i:^Path$)",
    re.IGNORECASE,
)
_RUNS_CODE = frozenset(
    {"import_module", "__import__", "spec_from_file_location", "run_path", "exec", "eval"}
)
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[-#0 +\d.]*[sdrfgx]")


class Reach(IntEnum):
    """How far beyond the files that it names a piece of code may read."""

    NAMED = 0
    DATA = 1
    #: It may import or run Python files that it does not name.
    CODE = 2


def patterns_in(words: Iterable[str]) -> Iterator[str]:
    """The glob patterns that strings such as `shards/*.num` and `vocab_{}.txt` stand for."""
    for word in words:
        pattern = re.sub(r"\*{3,}", "*", _PLACEHOLDER.sub("*", word))
        looks_like_a_path = len(word) < 256 and re.search(r"\w/|\.[A-Za-z]", pattern)
        if looks_like_a_path and re.search(r"[*?\[]", pattern) and pattern.isprintable():
            yield pattern


@dataclass
class Code:
    """What a module says about the files that it uses."""

    #: Its strings, and its f-strings with `{}` for each value.
    words: set[str] = field(default_factory=set)
    templates: set[str] = field(default_factory=set)
    #: Each import's number of leading dots, and its dotted name.
    imports: list[tuple[int, str]] = field(default_factory=list)
    reach: Reach = Reach.NAMED


def scan(tree: ast.Module, folders: Iterable[str]) -> Code:
    code, harmless = Code(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute):
            name = node.id if isinstance(node, ast.Name) else node.attr
            if name in _RUNS_CODE:
                code.reach = Reach.CODE
            elif node not in harmless and _OPENS_FILES.search(name):
                code.reach = max(code.reach, Reach.DATA)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            code.words.add(node.value)
        elif isinstance(node, ast.JoinedStr):
            parts = (str(v.value) if isinstance(v, ast.Constant) else "{}" for v in node.values)
            code.templates.add("".join(parts))
        elif isinstance(node, ast.Call) and _reads_nothing_new(node, folders):
            harmless.add(node.func)
        elif isinstance(node, ast.Import):
            code.imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            code.imports += [(node.level, f"{node.module or ''}.{a.name}") for a in node.names]
    return code


def _reads_nothing_new(call: ast.Call, folders: Iterable[str]) -> bool:
    """Whether a call is on an open file, on a file that it names, or on the model's own path."""
    if not call.args:
        method = call.func.attr if isinstance(call.func, ast.Attribute) else ""
        return method in ("read", "readline", "readlines")
    first = call.args[0]
    if isinstance(first, ast.Constant) and isinstance(first.value, str):
        return any(os.path.isfile(os.path.join(folder, first.value)) for folder in folders)
    while isinstance(first, ast.BinOp):
        first = first.left
    return isinstance(first, ast.Name) and first.id == _model_path(call)


def _model_path(call: ast.Call) -> str | None:
    """`load(path)` reads the model. In any other call, `path` may be a name for anything."""
    loads = isinstance(call.func, ast.Attribute) and call.func.attr in ("load", "load_model")
    owner = ast.unparse(call.func.value) if isinstance(call.func, ast.Attribute) else ""
    return "path" if loads and owner.endswith(("saved_model", "models")) else None
