"""Add expectations to a case file by inserting text, so that every byte of it stays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tfmatrix.config.document import encoding_of
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown

_REASON = 'reason: ""'


@dataclass
class _Layout:
    """Offsets into the text."""

    flow: bool = False
    indent: int = 0
    #: The end of the last thing written in the file's top mapping.
    end: int = 0
    #: The first event of the value of `expect`, and the end of the last thing written in it.
    expect: Any = None
    expect_end: int = 0
    first_item: int | None = None


def with_expectations(path: Path, entries: Sequence[Mapping[str, Any]]) -> bytes:
    raw = path.read_bytes()
    encoding = encoding_of(raw)
    whole = raw.decode(encoding)
    text = whole.removeprefix("\ufeff")
    mark = whole[: len(whole) - len(text)]
    edited = _insert(text, entries)
    if edited is None or not _only_added(text, edited, len(entries)):
        raise BadInput(
            Problem(
                "cannot add to `expect` without rewriting it",
                "Write it as a plain list, or add these by hand:\n" + as_block(entries, 2),
                shown(path),
            )
        )
    return (mark + edited).encode(encoding)


def _insert(text: str, entries: Sequence[Mapping[str, Any]]) -> str | None:
    layout, newline = _survey(text), "\r\n" if "\r\n" in text else "\n"
    flow = ", ".join("{" + ", ".join(_fields(entry)) + "}" for entry in entries)
    expect = layout.expect
    if isinstance(expect, yaml.SequenceStartEvent) and expect.flow_style:
        at = layout.expect_end
        return text[:at] + ("" if layout.first_item is None else ", ") + flow + text[at:]
    if layout.flow:
        return None if expect else f"{text[: layout.end]}, expect: [{flow}]{text[layout.end :]}"
    if expect is None:
        at = layout.end
        added = (
            " " * layout.indent
            + "expect:"
            + newline
            + as_block(entries, layout.indent + 2, newline)
        )
    elif isinstance(expect, yaml.SequenceStartEvent) and layout.first_item is not None:
        dash = text.rindex("-", 0, layout.first_item)
        at, added = (
            layout.expect_end,
            as_block(entries, dash - text.rfind("\n", 0, dash) - 1, newline),
        )
    elif isinstance(expect, yaml.ScalarEvent) and not expect.value:
        at, added = layout.expect_end, as_block(entries, layout.indent + 2, newline)
    else:
        return None
    line_end = text.find("\n", at - 1)  # a block scalar ends after its last line's break
    if line_end < 0:
        return text + newline + added
    return text[: line_end + 1] + added + text[line_end + 1 :]


def _survey(text: str) -> _Layout:
    layout = _Layout()
    flows: list[bool] = []
    values = 0  # in the top mapping, keys included
    key = None
    event: Any
    for event in yaml.parse(text, yaml.SafeLoader):
        written, end = isinstance(event, yaml.ScalarEvent | yaml.AliasEvent), event.end_mark.index
        if isinstance(event, yaml.CollectionEndEvent):
            was_flow = flows.pop()
            # The closing brackets of the top mapping and of `expect` are what we insert before.
            if was_flow and flows:
                layout.end = end
                if key == "expect" and len(flows) > 1:
                    layout.expect_end = end
            continue
        if not (written or isinstance(event, yaml.CollectionStartEvent)):
            continue
        if not flows:
            layout.flow, layout.indent = bool(event.flow_style), event.start_mark.column
        elif len(flows) == 1:
            values += 1
            if values % 2:
                key = getattr(event, "value", None)
            elif key == "expect":
                layout.expect, layout.expect_end = event, end
        elif key == "expect" and layout.first_item is None:
            layout.first_item = event.start_mark.index
        if written:
            layout.end = end
            if key == "expect" and len(flows) > 1:
                layout.expect_end = end
        else:
            flows.append(bool(event.flow_style))
    return layout


def as_block(entries: Sequence[Mapping[str, Any]], indent: int, newline: str = "\n") -> str:
    return "".join(
        " " * indent + ("  " if i else "- ") + field + newline
        for entry in entries
        for i, field in enumerate(_fields(entry))
    )


def _fields(entry: Mapping[str, Any]) -> list[str]:
    def inline(value: Any) -> str:
        listed = yaml.safe_dump([value], default_flow_style=True, width=1 << 20, sort_keys=False)
        return listed.strip()[1:-1]

    return [*(f"{key}: {inline(value)}" for key, value in entry.items()), _REASON]


def _only_added(before: str, after: str, count: int) -> bool:
    try:
        old, new = (yaml.load(text, yaml.BaseLoader) for text in (before, after))
    except yaml.YAMLError:
        return False
    had, has = old.pop("expect", None) or [], new.pop("expect", None) or []
    return bool(old == new and has[: len(had)] == had and len(has) == len(had) + count)
