"""Shared by the terminal reports."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

WIDTH = 100


def open_console(stderr: bool = False) -> Console:
    """Never reads markup: titles and messages are not ours, and stay text."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    console.width = min(max(console.width, 60), WIDTH) if console.is_terminal else WIDTH
    return console


def safe(text: str) -> str:
    """Without the control characters through which text could steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in text)


def one_line(text: str) -> str:
    return safe(text).replace("\n", "\ufffd")


def paragraph(console: Console, text: str, indent: int = 0, style: str = "") -> None:
    body = Text(safe(text), style=style)
    for line in body.wrap(console, console.width - indent):
        line.rstrip()
        console.print(Padding(line, (0, 0, 0, indent), expand=False))


def unbroken(console: Console, text: str) -> None:
    """For a command or a path, which must survive being copied."""
    console.print(safe(text), soft_wrap=True)


def columns(console: Console, rows: Iterable[Sequence[str]], indent: int = 0) -> None:
    """The first row is the heading."""
    table = [[one_line(item) for item in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for number, row in enumerate(table):
        line = "  ".join(item.ljust(width) for item, width in zip(row, widths, strict=True))
        console.print(" " * indent + line.rstrip(), style="" if number else "bold", soft_wrap=True)
