"""The limits that several readers share, and the error that names a limit."""

from __future__ import annotations

import json
from typing import Any

MAX_JSON_VALUES = 5_000_000
MAX_JSON_DEPTH = 64


#: A record of a TFRecord file.
MAX_RECORD_BYTES = 256 << 20


class OverLimit(Exception):
    """A file is past a limit. Whoever catches this adds the file's name.

    It is no ValueError, so that no reader takes it for damage.
    """


def check_bytes(what: str, size: int, limit: int) -> None:
    if size > limit:
        shown = f"{limit >> 20} MB" if limit >> 20 else f"{limit:,} bytes"
        raise OverLimit(f"{what} is over the limit of {shown}")


def check_count(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise OverLimit(f"it is over the limit of {limit:,} {what}")


def load_json(text: str | bytes, depth: int = MAX_JSON_DEPTH, **options: Any) -> Any:
    """Parse JSON, whose values can take forty times the memory of their text."""
    if isinstance(text, bytes):
        text = text.decode(json.detect_encoding(text), "surrogatepass")
    opened = text.count("[") + text.count("{")  # those inside strings too, which errs on our side
    check_count("JSON values", opened + text.count(","), MAX_JSON_VALUES)
    too_deep = f"nested more than {depth} deep, which is the limit"
    try:
        data = json.loads(text, **options)
    except RecursionError:
        raise OverLimit(too_deep) from None
    if opened > depth and _is_deeper(data, depth):
        raise OverLimit(too_deep)
    return data


def _is_deeper(data: Any, depth: int) -> bool:
    level: list[Any] = [[data]]
    for _ in range(depth + 1):
        items = (one.values() if type(one) is dict else one for one in level)
        level = [item for some in items for item in some if type(item) in (list, dict)]
        if not level:
            return False
    return True
