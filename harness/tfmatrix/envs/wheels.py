"""What a source of packages says about a wheel."""

from typing import NamedTuple


class Wheel(NamedTuple):
    """One file that the index lists."""

    filename: str
    uploaded: str | None
    size: int | None
    yanked: bool
