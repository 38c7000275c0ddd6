"""A results folder: `matrix.json`, with the logs and locks beside it."""

from __future__ import annotations

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from harness.errors import BadInput, Problem
from harness.files import file_digest, shown, write_atomically
from harness.results.collect import Collected
from harness.results.stored import FORMAT, Matrix

MATRIX = "matrix.json"


def check_writable(out: Path) -> None:
    """Before measuring, not after."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(
            Problem(f"cannot make this folder: {error.strerror}", where=shown(out))
        ) from None
    if not os.access(out, os.W_OK | os.X_OK):
        raise BadInput(Problem("cannot write to this folder", where=shown(out)))


def write_results(out: Path, collected: Collected) -> None:
    for name, content in collected.files.items():
        if not (out / name).exists():
            write_atomically(out / name, content)
    replace_keeping(out / MATRIX, dump(collected.matrix))


def replace_keeping(path: Path, content: str) -> None:
    """Write a file, keeping the one that it replaces in `previous/`."""
    if path.is_file():
        when = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        name = f"{path.stem}-{when:%Y%m%dT%H%M%SZ}-{file_digest(path)[:6]}{path.suffix}"
        write_atomically(path.parent / "previous" / name, path.read_bytes())
    write_atomically(path, content)


def dump(matrix: Matrix) -> str:
    """One cell a line, so that a committed run diffs well."""

    def lines(opening: str, items: list[str], closing: str) -> str:
        return opening + "\n" + ",\n".join(items) + "\n" + closing

    parts = []
    for key, value in matrix.model_dump(mode="json", exclude_none=True).items():
        if key == "cells":
            text = lines("[", [json.dumps(cell) for cell in value], "]")
        elif key in ("cases", "environments"):
            text = lines("{", [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in value.items()], "}")
        else:
            text = json.dumps(value)
        parts.append(f'"{key}": {text}')
    return lines("{", parts, "}\n")


def matrix_file(path: Path) -> Path:
    return path / MATRIX if path.is_dir() else path


def read_json(path: Path, what: str) -> dict[str, object]:
    """A stored file of ours, in a format that this version reads."""
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise BadInput(Problem(f"cannot be read: {error.strerror}", where=shown(path))) from None
    except (ValueError, RecursionError) as error:
        where = f"{shown(path)}:{getattr(error, 'lineno', 1)}"
        raise BadInput(
            Problem(f"not valid JSON: {getattr(error, 'msg', error)}", where=where)
        ) from None
    if not isinstance(data, dict) or "format" not in data:
        raise BadInput(Problem(f"this is not {what}", where=shown(path)))
    if data["format"] != FORMAT:
        cause = f"this file has format {data['format']}, and this tfmatrix reads format {FORMAT}"
        raise BadInput(Problem(cause, "Upgrade tfmatrix.", shown(path)))
    return data


def first_problem(error: ValidationError, path: Path) -> Problem:
    detail = error.errors()[0]
    return Problem(f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}", where=shown(path))


def read_matrix(path: Path) -> Matrix:
    """`path` is a results folder, or the file itself."""
    file = matrix_file(path)
    try:
        return Matrix.model_validate(read_json(file, "a tfmatrix result"))
    except ValidationError as error:
        raise BadInput(first_problem(error, file)) from None
