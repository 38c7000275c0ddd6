"""Which ops, attributes and XLA kernels each minor has, as `nox -s tables` found them."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from tfmatrix.model.versions import branch

TABLES = Path(__file__).with_name("ops.json")
#: A set of releases, as inclusive ranges of places in `Tables.releases`.
Ranges = list[list[int]]


@dataclass(frozen=True)
class Tables:
    """The op tables. A release is known by its place in `releases`."""

    #: The first release of each minor. A patch adds no ops.
    releases: list[str]
    #: For each op: `in` and `xla`, and `attrs` for those attributes that not all of `in` have.
    ops: dict[str, dict[str, object]]
    #: For each release, the newest XlaCallModule version that it runs, where it can say.
    xla_call_module: list[int | None]

    def place(self, version: Version) -> int:
        """A release newer than the tables is taken to know what the newest does."""
        earlier = [i for i, r in enumerate(self.releases) if branch(Version(r)) <= branch(version)]
        return earlier[-1] if earlier else 0

    def with_op(self, op: str) -> set[int]:
        return _places(self.ops.get(op, {}).get("in"))

    def with_xla(self, op: str) -> set[int]:
        return _places(self.ops.get(op, {}).get("xla"))

    def attribute(self, op: str, name: str) -> tuple[set[int], str | None]:
        """The releases that have it, and its default as serialized hex."""
        attrs = self.ops.get(op, {}).get("attrs", {})
        assert isinstance(attrs, dict)
        ranges, default = attrs.get(name) or (self.ops.get(op, {}).get("in"), None)
        return _places(ranges), default


def _places(ranges: object) -> set[int]:
    pairs = ranges if isinstance(ranges, list) else []
    return {place for low, high in pairs for place in range(low, high + 1)}


@functools.cache
def tables() -> Tables:
    return Tables(**json.loads(TABLES.read_bytes()))
