"""Read the numbers in a table's cells, as spreadsheets in any country write them."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tfmatrix.errors import Invalid

_MISSING = r"(?i)^(|n/?a|#n/a|null|none)$"
_SPACES = "[ \u00a0\u202f'\u2019]"
_PLAIN = re.compile(r"(?i)[-+\u2212]?((\d[\d.,\s'\u2019]*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?|nan)")
#: Either a thousand and some, or one and three decimals.
_EITHER = r"^[-+]?[1-9]\d{0,2}MARK\d{3}$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(MARK\d{3})+(DECIMAL\d*)?$"


def is_missing(cell: str) -> bool:
    return bool(re.match(_MISSING, cell.strip()))


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell.strip())) or cell.strip().lower() in ("true", "false")


class Numbers:
    """Reads the cells of one file. The first number that shows its decimal mark settles that."""

    def __init__(self) -> None:
        self.mark = ""

    def read(self, cells: Any, whole: bool) -> Any:
        """With `whole`, integers keep every digit. An empty cell is NaN."""
        cells = pc.fill_null(cells, "")
        found = _cast(cells, whole)
        if found is not None and self.mark == ".":
            return found
        cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\u2212", "-")
        self.mark = self.mark or _mark_of(cells)
        if found is not None and self.mark != ",":
            return found
        plain = _ungrouped(_ungrouped(cells, _SPACES, "[.,]"), *self._marks)
        if self.mark == ",":  # a point that is left groups no thousands, so it is a mistake
            plain = pc.replace_substring(pc.replace_substring(plain, ".", "?"), ",", ".")
        for pattern, number in ((_MISSING, "nan"), ("(?i)^true$", "1"), ("(?i)^false$", "0")):
            plain = pc.replace_substring_regex(plain, pattern, number, max_replacements=1)
        plain = pc.if_else(pc.equal(plain, ""), "nan", pc.utf8_ltrim(plain, "+"))
        if (found := _cast(plain, whole)) is None:
            raise self._refusal(cells, plain)
        return found

    @property
    def _marks(self) -> tuple[str, str]:
        """Patterns for the mark between thousands, and for the decimal one."""
        return {",": (r"\.", ","), ".": (",", r"\.")}.get(self.mark, (_SPACES, r"\."))

    def _refusal(self, cells: Any, plain: Any) -> Invalid:
        few = range(min(len(cells), 10_000))
        first = next((i for i in few if _cast(plain[i : i + 1], False) is None), 0)
        cell = cells[first].as_py()
        if not self.mark and re.match(_EITHER.replace("MARK", ","), cell):
            cause = f"{cell!r} can be read in two ways: with a decimal comma, or with thousands"
            return Invalid(cause, "Save the numbers with a decimal point and no separator.")
        marks = {",": ", in a file with decimal commas", ".": ", in a file with decimal points"}
        return Invalid(f"{cell!r:.60} is not a number{marks.get(self.mark, '') * is_number(cell)}")


def _cast(cells: Any, whole: bool) -> Any:
    for kind in (pa.int64(), pa.float64())[not whole :]:
        try:
            return np.asarray(pc.cast(cells, kind))
        except pa.ArrowInvalid:
            continue
    return None


def _mark_of(cells: Any) -> str:
    """The decimal mark of the first cell that can be read in only one way, if there is one."""
    firsts = {}
    for mark, pattern, other in ((".", r"\.", ","), (",", ",", r"\.")):
        alone = pc.and_not(
            pc.match_substring_regex(cells, f"^[^{mark}]*\\d*{pattern}\\d+([eE][-+]?\\d+)?$"),
            pc.match_substring_regex(cells, _EITHER.replace("MARK", pattern)),
        )
        millions = pc.match_substring_regex(cells, f"^[-+]?\\d{{1,3}}({other}\\d{{3}}){{2,}}$")
        if (index := pc.index(pc.or_(alone, millions), True).as_py()) >= 0:
            firsts[mark] = index
    return min(firsts, key=firsts.__getitem__, default="")


def _ungrouped(cells: Any, mark: str, decimal: str) -> Any:
    pattern = _GROUPED.replace("MARK", mark).replace("DECIMAL", decimal)
    grouped = pc.match_substring_regex(cells, pattern)
    if not pc.any(grouped).as_py():
        return cells
    return pc.if_else(grouped, pc.replace_substring_regex(cells, mark, ""), cells)
