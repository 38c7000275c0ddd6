"""Read hints.txt, which says how each op is called."""

import re
from pathlib import Path
from typing import NamedTuple

#: An input in TensorFlow's expression: one letter, and perhaps a shape, as in `x_3x4` or `x_`.
_INPUT = re.compile(r"([a-z])(?:_([\dx]*))?")
#: The length of an element-wise row's inputs.
WIDTH = 16


class Hint(NamedTuple):
    """One line of the table."""

    call: str
    right: str
    options: frozenset

    @property
    def inputs(self):
        """For each input's letter, its name in the expression and its shape."""
        found = filter(None, map(_INPUT.fullmatch, _free_names(compile(self.call, "hint", "eval"))))
        return {m[1]: (m[0], _shape(m[2])) for m in sorted(found, key=lambda m: m[0])}

    @property
    def elementwise(self):
        return all(letter == name for letter, (name, _) in self.inputs.items())


def _free_names(code):
    inner = (part for part in code.co_consts if hasattr(part, "co_names"))
    return set(code.co_names).union(*map(_free_names, inner))


def _shape(written):
    return [WIDTH] if written is None else [int(size) for size in written.split("x") if size]


def read_table(name):
    """For each op, the other columns of its line."""
    lines = Path(__file__).with_name(name).read_text().splitlines()
    rows = ([part.strip() for part in line.split(";")] for line in lines if line[:1].isalpha())
    return {op: [*columns, "", ""] for ops, *columns in rows for op in ops.split()}


HINTS = {
    op: Hint(call, right, frozenset(options.split()))
    for op, (call, right, options, *_) in read_table("hints.txt").items()
}
