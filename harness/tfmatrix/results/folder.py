"""A results folder: `matrix.json`, with the logs and locks beside it."""

import contextlib
import gzip
import json
import os
import re
import stat
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import FORMAT, bad_json, file_digest, file_lock, shown, write_atomically
from tfmatrix.results.base import Stored
from tfmatrix.results.stored import CellResult, Matrix
from tfmatrix.results.upgrade import upgrade_cell, upgrade_matrix

MATRIX = "matrix.json"
MOST_UNPACKED_BYTES = 1 << 30
#: What each 4 MB of a packed file may hold. Real results hold under half of that.
_PACKED_PART, _BYTES_OF_A_PART, _VALUES_OF_A_PART = 4 << 20, 256 << 20, 12_000_000
_BESIDE = re.compile(r"logs/[\w.+-]+\.log|locks/[\w.+-]+\.txt")
#: What upgrading a file raises if it does not have the format, which its check then reports.
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
C = TypeVar("C")
S = TypeVar("S", bound=Stored)


@dataclass(frozen=True)
class Collected:
    """Results that are ready to be written."""

    matrix: Matrix
    #: The logs and locks that the matrix points to, by path below the results folder.
    files: dict[str, str] = field(default_factory=dict)

    def amended(self, **keys: object) -> "Collected":
        return Collected(self.matrix.model_copy(update=keys), self.files)


def check_writable(out: Path) -> None:
    """Make the results folder now, so that a problem with it shows before hours of measuring."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(
            Problem(f"cannot make this folder: {error.strerror}", where=shown(out))
        ) from None
    if not os.access(out, os.W_OK | os.X_OK):
        raise BadInput(Problem("cannot write to this folder", where=shown(out)))


def holds_a_check(folder: Path) -> bool | None:
    """Whether `check` wrote a folder's results, or None if it has none.

    Only the lines up to the first cell are read, since a large run takes seconds to parse.
    """
    current = False
    with contextlib.suppress(OSError, BadInput), (folder / MATRIX).open("rb") as lines:
        for line in lines:
            if line.lstrip().startswith((b'"check":', b'"check_options":')):
                return True
            if line.startswith(b'"cells": [') and current:
                return False
            current = current or b'"rules":' in line
        return read_matrix(folder).is_check
    return None


def write_results(out: Path, collected: Collected) -> None:
    for folder in {name.partition("/")[0] for name in collected.files}:
        (out / folder).mkdir(parents=True, exist_ok=True)
    for name, content in collected.files.items():
        _write_new(f"{out}/{name}", content.encode("utf-8", "replace"))
    write_matrix(out, collected.matrix)


def _write_new(path: str, content: bytes) -> None:
    """A large run has too many logs to rename each into place. A name has its content's digest."""
    try:
        with open(path, "xb") as file:
            file.write(content)
    except FileExistsError:
        if os.lstat(path).st_size != len(content):  # a run was killed as it wrote this
            write_atomically(Path(path), content)


def write_matrix(out: Path, matrix: Matrix, packed: bool = False) -> None:
    if not packed:
        return write_keeping(out / MATRIX, matrix_text(matrix))
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)  # gzip's format, with no time in it
    pieces = [packer.compress(piece.encode()) for piece in matrix_text(matrix)]
    write_keeping(out / f"{MATRIX}.gz", b"".join([*pieces, packer.flush()]))
    if (out / MATRIX).is_file():  # it would be read in place of the new one
        (out / MATRIX).replace(_place_in_previous(out / MATRIX))
    return None


def _place_in_previous(path: Path) -> Path:
    when, (stem, _, ending) = (
        datetime.fromtimestamp(path.stat().st_mtime, UTC),
        path.name.partition("."),
    )
    (path.parent / "previous").mkdir(exist_ok=True)
    return (
        path.parent / "previous" / f"{stem}-{when:%Y%m%dT%H%M%SZ}-{file_digest(path)[:6]}.{ending}"
    )


def matrix_text(matrix: Matrix) -> Iterator[str]:
    return dump(matrix, matrix.cells, CellResult)


def write_keeping(path: Path, content: Iterable[str] | bytes) -> None:
    """Write a file, and move any different file of that name to `previous/`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with file_lock(path.parent):
        if not path.is_file():
            write_atomically(path, content)
            return
        old, kept = file_digest(path), _place_in_previous(path)
        try:
            os.link(path, kept)
        except OSError:
            write_atomically(kept, path.read_bytes())
        write_atomically(path, content)
        if file_digest(path) == old:
            kept.unlink()
            with contextlib.suppress(OSError):
                kept.parent.rmdir()


def copy_files(names: Iterable[str], folder: Path, out: Path) -> dict[str, Path]:
    """Copy logs and locks from one results folder to another. Returns those that were there."""
    found = {name: file for name in names if (file := own_file(folder, name))}
    for inner in {name.partition("/")[0] for name in found}:
        (out / inner).mkdir(parents=True, exist_ok=True)
    for name, file in found.items():
        try:
            os.link(file, f"{out}/{name}")  # none is ever changed, so two folders can share it
        except OSError:
            _write_new(f"{out}/{name}", file.read_bytes())
    return found


def dump(stored: Stored, cells: Iterable[C], kind: type[C]) -> Iterator[str]:
    """Write JSON in pieces, with one cell on each line so that a committed run diffs well."""
    yield "{\n"
    for key, value in stored.model_dump(mode="json", exclude_none=True, exclude={"cells"}).items():
        if key in ("cases", "environments"):
            entries = (f"{json.dumps(name)}: {json.dumps(item)}" for name, item in value.items())
            yield f'"{key}": {{\n' + ",\n".join(entries) + "\n},\n"
        else:
            yield f'"{key}": {json.dumps(value)},\n'
    yield '"cells": ['
    adapter = TypeAdapter(kind)
    for number, cell in enumerate(cells):
        plain = adapter.dump_python(cell, mode="json", exclude_none=True)
        yield (",\n" if number else "\n") + json.dumps(plain)
    yield "\n]\n}\n"


def matrix_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    packed = path / f"{MATRIX}.gz"
    return packed if packed.exists() and not (path / MATRIX).exists() else path / MATRIX


def own_file(folder: Path, name: str) -> Path | None:
    """Find a log or a lock. Results may be anybody's upload, so no other file or link is taken."""
    if _BESIDE.fullmatch(name) and not os.path.islink(f"{folder}/{name.partition('/')[0]}"):
        with contextlib.suppress(OSError):
            return folder / name if stat.S_ISREG(os.lstat(f"{folder}/{name}").st_mode) else None
    return None


def _text(path: Path) -> str:
    if path.suffix != ".gz":
        return path.read_text("utf-8-sig")
    parts = 1 + path.stat().st_size // _PACKED_PART
    size, values = min(parts * _BYTES_OF_A_PART, MOST_UNPACKED_BYTES), parts * _VALUES_OF_A_PART
    with gzip.open(path) as file:
        data = file.read(size + 1)
    # A value can take thirty times the memory of its text.
    if len(data) > size or sum(map(data.count, b"[{,")) > values:
        cause = f"this unpacks to over the limit of {size >> 20} MB or {values:,} values"
        raise BadInput(Problem(cause, "Unpack it with gunzip first.", shown(path)))
    return data.decode("utf-8-sig")


def _read_json(path: Path, what: str, cells: type | None = None) -> dict[str, object]:
    """A stored file of ours, in a format that this version reads."""
    adapter: TypeAdapter[object] = TypeAdapter(cells or dict)

    def compact(found: dict[str, object]) -> object:
        """Convert each cell as soon as it is read, since dicts take three times the memory."""
        if cells and "reader" in found and "steps" in found:
            with contextlib.suppress(*_MALFORMED):  # the caller's check will say where
                return adapter.validate_python(upgrade_cell(found))
        return found

    try:
        data = json.loads(_text(path), object_hook=compact)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise BadInput(Problem("this is cut short, or is not gzip", where=shown(path))) from None
    except OSError as error:
        raise BadInput(Problem(f"cannot be read: {error.strerror}", where=shown(path))) from None
    except (MemoryError, RecursionError):
        cause = "this is too large for the memory, or too deeply nested"
        raise BadInput(Problem(cause, where=shown(path))) from None
    except ValueError as error:
        raise bad_json(path, error) from None
    if not isinstance(data, dict) or "format" not in data:
        raise BadInput(Problem(f"this is not {what}", where=shown(path)))
    if data["format"] != FORMAT:
        cause = f"this file has format {data['format']}, and this tfmatrix reads format {FORMAT}"
        raise BadInput(Problem(cause, "Upgrade tfmatrix.", shown(path)))
    return data


def read_stored(
    model: type[S],
    path: Path,
    what: str,
    cells: type | None = None,
    upgrade: Callable[[dict[str, Any]], object] = id,
) -> S:
    data = _read_json(path, what, cells)
    with contextlib.suppress(*_MALFORMED):
        upgrade(data)
    try:
        return model.model_validate(data)
    except ValidationError as error:
        detail = error.errors()[0]
        cause = f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}"
        raise BadInput(Problem(cause, where=shown(path))) from None


def read_matrix(path: Path) -> Matrix:
    """Read the results in a folder, or in the file that `path` names."""
    return read_stored(Matrix, matrix_file(path), "a tfmatrix result", CellResult, upgrade_matrix)
