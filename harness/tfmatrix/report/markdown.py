"""Put untrusted text into Markdown, where it must stay text."""

import re
from collections.abc import Iterable, Sequence


def escaped(text: str) -> str:
    one_line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    marked = re.sub(r"[\\`*_\[\]|~#!$]", r"\\\g<0>", one_line)
    marked = re.sub(r"(?i)(?<=www)\.|:(?=//)", r"\\\g<0>", marked)  # or it would become a link
    marked = re.sub(r"@(?=[A-Za-z])", "@\u200b", marked)  # or @tf.function would notify somebody
    return marked.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def code_block(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def table(rows: Iterable[Sequence[str]]) -> str:
    """Make a table whose first row is the heading."""
    heading, *body = [list(map(escaped, row)) for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *body))
