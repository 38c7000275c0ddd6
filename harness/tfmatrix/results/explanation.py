"""The format of `explain --json`."""

from tfmatrix.files import FORMAT
from tfmatrix.model.outcomes import Outcome
from tfmatrix.results.base import Stored


class LayerDrift(Stored):
    """How far the answers have drifted by the end of one layer."""

    layer: str
    drift: float


class Explanation(Stored):
    """What a failure comes down to."""

    format: int = FORMAT
    #: The kinds of op that the subgraph computes with. Empty if nothing could be extracted.
    ops: tuple[str, ...]
    layers: tuple[str, ...]
    #: For training, the first weight whose update differs.
    weight: str | None = None
    #: The case file's path, and the command that runs it.
    case: str | None
    rerun: str | None
    step: str
    outcome: Outcome
    #: The answer in words, a paragraph each.
    summary: tuple[str, ...]
    probes: int
    drift: tuple[LayerDrift, ...] = ()
