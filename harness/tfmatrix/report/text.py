"""Print paragraphs and tables on the terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from tfmatrix.words import safe

WIDTH = 100


def open_console(stderr: bool = False) -> Console:
    """A console that reads no markup, since titles and messages must stay text."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    console.width = min(max(console.width, 60), WIDTH) if console.is_terminal else WIDTH
    return console


def one_line(text: str) -> str:
    return safe(text).replace("\n", "\ufffd")


def paragraph(console: Console, text: str, indent: int = 0, style: str = "") -> None:
    body = Text(safe(text), style=style)
    for line in body.wrap(console, console.width - indent):
        line.rstrip()
        console.print(Padding(line, (0, 0, 0, indent), expand=False))


def unbroken(console: Console, text: str) -> None:
    """Print a command or a path without wrapping it, so that it can be copied."""
    console.print(safe(text), soft_wrap=True)


def columns(console: Console, rows: Iterable[Sequence[str]], indent: int = 0) -> None:
    """Print a table whose first row is the heading. No line of it is ever wrapped."""
    table = Table.grid(padding=(0, 2))
    for number, row in enumerate(rows):
        table.add_row(*map(one_line, row), style="" if number else "bold")
    for line in console.render_lines(table, console.options.update(width=100_000), pad=False):
        text = Text.assemble(" " * indent, *((part.text, part.style or "") for part in line))
        text.rstrip()
        console.print(text, soft_wrap=True)
