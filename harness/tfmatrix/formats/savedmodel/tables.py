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
    #: For each op: `in` and `xla`, and `cpu` and each of its `attrs` where they differ from `in`.
    ops: dict[str, dict[str, object]]
    #: For each release, the versions of XlaCallModule that ran, and the newest StableHLO it reads.
    xla_call_module: list[Ranges]
    stablehlo: list[str | None]
    #: The kinds of structured value, type spec and object that each release's schemas have.
    kinds: dict[str, Ranges]

    @property
    def everywhere(self) -> set[int]:
        return set(range(len(self.releases)))

    def between(self, first: str = "0", end: str = "99") -> set[int]:
        """The releases from one branch up to, but without, another."""
        low, high = branch(Version(first)), branch(Version(end))
        return {i for i, name in enumerate(self.releases) if low <= branch(Version(name)) < high}

    def with_kind(self, kind: str) -> set[int]:
        return places_in(self.kinds.get(kind))

    def with_cpu(self, op: str) -> set[int]:
        found = self.ops.get(op, {})
        return places_in(found.get("cpu", found.get("in"))) & self.with_op(op)

    def with_call_module(self, version: int) -> set[int]:
        return {i for i, known in enumerate(self.xla_call_module) if version in places_in(known)}

    def with_stablehlo(self, version: Version) -> set[int]:
        return {i for i, known in enumerate(self.stablehlo) if known and Version(known) >= version}

    def place(self, version: Version) -> int:
        """A release newer than the tables is taken to know what the newest does."""
        earlier = [i for i, r in enumerate(self.releases) if branch(Version(r)) <= branch(version)]
        return earlier[-1] if earlier else 0

    def with_op(self, op: str) -> set[int]:
        return places_in(self.ops.get(op, {}).get("in"))

    def with_xla(self, op: str) -> set[int]:
        return places_in(self.ops.get(op, {}).get("xla"))

    def attribute(self, op: str, name: str) -> tuple[set[int], str | None]:
        """The releases that have it, and its default as serialized hex."""
        attrs = self.ops.get(op, {}).get("attrs", {})
        assert isinstance(attrs, dict)
        ranges, default = attrs.get(name) or (self.ops.get(op, {}).get("in"), None)
        return places_in(ranges), default


def places_in(ranges: object) -> set[int]:
    pairs = ranges if isinstance(ranges, list) else []
    return {place for low, high in pairs for place in range(low, high + 1)}


@functools.cache
def tables() -> Tables:
    return Tables(**json.loads(TABLES.read_bytes()))
