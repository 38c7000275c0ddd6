"""Find a case's export function and the files that it uses, without running it.

The worker is given these files and no others, so the cache key covers all that the code can read
from the case's folder. Code that may compute a file's name is given everything beside it.
"""

import ast
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tfmatrix.config import beside, file_names
from tfmatrix.errors import BadInput, Invalid, Problem, closest, suggest
from tfmatrix.files import shown
from tfmatrix.model.case import Export, Source


def find_export(
    text: str, folder: Path, root: Path, listed: Iterable[Path], params: list[dict[str, Any]]
) -> Export:
    name, colon, function = text.rpartition(":")
    if not colon:
        name, function = text, "export"
    file = Path(os.path.normpath(folder / name.strip()))
    if not file.is_file():
        others = [path.name for path in file.parent.glob("*.py")]
        hint = "Use forward slashes." if "\\" in name else suggest(file.name, others)
        raise Invalid(f"there is no file '{name}'", hint)
    tree = _parse(file)
    _check_function(tree, function.strip(), file, params)
    return _with_files(file, function.strip(), tree, folder, root, listed, params)


def find_modules(names: Iterable[str], folder: Path) -> tuple[tuple[str, ...], dict[str, Source]]:
    """Say what a worker should import for these names, and which files it needs for that.

    A name that ends in `.py` is a file, relative to `folder`. Any other is an installed module.
    """
    imports = []
    sources: dict[str, Source] = {}
    for name in names:
        file = Path(os.path.abspath(folder / name))
        if name.endswith(".py") and file.is_file():
            role = f"module{len(sources)}"
            found = _with_files(file, "", _parse(file), file.parent, file.parent, (), [])
            imports.append(f"{role}/{file.name}")
            sources[role] = found.root, found.named
        elif name.endswith(".py"):
            others = [path.name for path in file.parent.glob("*.py")]
            raise Invalid(f"there is no file '{name}'", suggest(file.name, others))
        else:
            imports.append(name)
    return tuple(imports), sources


def find_builder(text: str, folder: Path) -> Export:
    """A function that takes no arguments, and makes a model."""
    name, _, function = text.rpartition(":")
    file = Path(os.path.abspath(folder / name))
    if not file.is_file():
        others = [path.name for path in file.parent.glob("*.py")]
        raise Invalid(f"there is no file '{name}'", suggest(file.name, others))
    tree = _parse(file)
    if not {function, "*"} & (known := set(_bound_names(tree))):
        raise Invalid(f"{file.name} has no function '{function}'", closest(function, known))
    return _with_files(file, function, tree, file.parent, file.parent, (), [])


def _with_files(
    file: Path,
    function: str,
    tree: ast.Module,
    folder: Path,
    root: Path,
    listed: Iterable[Path],
    params: list[dict[str, Any]],
) -> Export:
    # Paths are strings from here on: pathlib would take most of the time of `validate`.
    top, folders = os.path.commonpath([root, file.parent]), {str(folder), str(file.parent)}
    named = {str(file)}
    for path in listed:
        named.update(beside.files_below(str(path), top))
    words = set(_strings(params))
    for word in words:
        named.update(_named_by(word, folders, top))
    patterns, reach = set(file_names.patterns_in(words)), file_names.Reach.NAMED
    queue = [path for path in named if path.endswith(".py")]
    while queue:
        module = queue.pop()
        code = file_names.scan(tree if module == str(file) else _parse(Path(module)), folders)
        new = set(_used_by(code, os.path.dirname(module), folders, top)) - named
        named |= new
        queue += [path for path in new if path.endswith(".py")]
        if len(named) > beside.MAX_FILES:
            name = os.path.basename(module)
            raise Invalid(f"{name} names folders that hold over {beside.MAX_FILES} files")
        patterns.update(file_names.patterns_in(code.words | code.templates))
        reach = max(reach, code.reach)
    found = named | set(beside.matching(patterns, folders, top))
    rest: set[str] | None = set()
    if reach > file_names.Reach.NAMED:
        rest = beside.everything(folders, top, python=reach is file_names.Reach.CODE)
    files, certain = (tuple(map(Path, sorted(s))) for s in (found | (rest or set()), named))
    return Export(file, function, Path(top), files, certain, withheld=rest is None)


def _parse(file: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"), open(file, "rb", buffering=0) as raw:
            return ast.parse(raw.read(), str(file))
    except SyntaxError as error:
        where = f"{shown(file)}:{error.lineno or 1}"
        raise BadInput(Problem(f"not valid Python: {error.msg}", where=where)) from None
    except (RecursionError, MemoryError):  # Python's parser reports deep nesting as either
        raise BadInput(Problem("this is too deeply nested for Python", where=shown(file))) from None
    except (OSError, ValueError) as error:
        raise BadInput(Problem(f"cannot be read: {error}", where=shown(file))) from None


def _check_function(tree: ast.Module, name: str, file: Path, params: list[dict[str, Any]]) -> None:
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    if name not in functions:
        if not {name, "*"} & set(_bound_names(tree)):
            raise Invalid(f"{file.name} has no function '{name}'", suggest(name, functions))
        return
    if functions[name].decorator_list:
        return
    args = functions[name].args
    positional = [arg.arg for arg in args.posonlyargs + args.args]
    if not positional and not args.vararg:
        raise Invalid(f"{name}() must take the model's path")
    accepted = positional[1:] + [arg.arg for arg in args.kwonlyargs]
    needed = positional[1 : len(positional) - len(args.defaults)]
    needed += [
        arg.arg
        for arg, default in zip(args.kwonlyargs, args.kw_defaults, strict=True)
        if not default
    ]
    for given in params:
        for key in given:
            if key not in accepted and not args.kwarg:
                raise Invalid(f"{name}() takes no parameter '{key}'", suggest(key, accepted))
        for key in needed:
            if key not in given:
                raise Invalid(f"{name}() needs the parameter '{key}'", "Give it under `params`.")


def _bound_names(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _used_by(code: file_names.Code, home: str, folders: set[str], root: str) -> Iterator[str]:
    for level, dotted in code.imports:
        above = os.path.normpath(os.path.join(home, *[".."] * (level - 1)))
        bases = {above} if level else {*folders, root}
        yield from _module_files(dotted, {base for base in bases if beside.within(base, root)})
    for word in code.words:
        yield from _named_by(word, {*folders, home}, root)


def _module_files(dotted: str, bases: set[str]) -> Iterator[str]:
    for base in bases:
        path = base
        for part in filter(None, dotted.split(".")):
            path = os.path.join(path, part)
            yield from filter(os.path.isfile, (f"{path}.py", f"{path}/__init__.py"))


def _named_by(word: str, folders: set[str], root: str) -> Iterator[str]:
    """The files that a string may be the name of."""
    if not 0 < len(word) < 256 or "\0" in word or word.startswith(os.sep):
        return
    for folder in folders:
        path = os.path.normpath(f"{folder}/{word}")
        if os.path.exists(path) and beside.may_pass(path, folder, root):
            yield from beside.files_below(path, root, without_ours=True)


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)
