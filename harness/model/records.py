"""What was measured, before anyone has judged it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.model.outcomes import Outcome


@dataclass(frozen=True)
class EnvironmentRecord:
    id: str
    name: str
    backend: str
    lock: str
    #: What the worker found on starting: Python's version, the protobuf back end...
    facts: Mapping[str, str] = field(default_factory=dict)
    image: str | None = None


@dataclass(frozen=True, slots=True)
class StepRecord:
    outcome: Outcome
    phase: str | None = None
    message: str = ""
    signal: str | None = None
    drift: float | None = None
    seconds: float = 0.0
    peak_memory: int = 0
    log: str = ""
    environments: tuple[EnvironmentRecord, ...] = ()
    #: How often each outcome was seen, when the step ran more than once.
    counts: Mapping[str, int] = field(default_factory=dict)
    #: Digests of the folders that it left for later steps, by role.
    products: Mapping[str, str] = field(default_factory=dict)
    data: Mapping[str, Any] = field(default_factory=dict)
    cached: bool = False
    #: The reader fails this way with a model of its own, too.
    inherited: bool = False
    #: The release that runs this step cannot load and call the artifact at all.
    unreadable: bool = False


@dataclass(frozen=True)
class CellRecord:
    steps: Mapping[str, StepRecord]
    #: Where the right answers came from: `literal`, `live` or `writer`.
    reference: str | None = None
    #: The writer gave the same answer to every call.
    constant: bool = False
