"""The format of `inspect --json`."""

from typing import Literal

from tfmatrix.files import FORMAT
from tfmatrix.results.stored import Stored


class TensorInfo(Stored):
    """The dtype and the shape of an input or an output."""

    dtype: str
    shape: list[int | None] | None


class SignatureInfo(Stored):
    """One entry point of a model."""

    name: str
    tags: tuple[str, ...]
    inputs: dict[str, TensorInfo]
    outputs: dict[str, TensorInfo]


class Blocker(Stored):
    """Something in a model that some releases lack."""

    kind: Literal["op", "attribute", "xla_call_module", "custom_op"]
    op: str
    attribute: str | None = None
    version: int | None = None
    package: str | None = None
    since: str | None
    removed_in: str | None
    #: None for the main graph.
    function: str | None
    inference: bool
    #: A release that lacks it fails to load, fails to call, ignores it, or needs a package.
    effect: Literal["load", "call", "ignored", "package"]

    @property
    def name(self) -> str:
        version = f" version {self.version}" if self.version else ""
        return self.op + (f".{self.attribute}" if self.attribute else version)


class Inspection(Stored):
    """What a model's file says, and which releases are predicted to load it."""

    format: int = FORMAT
    written_by: str | None
    signatures: tuple[SignatureInfo, ...]
    oldest: str | None
    oldest_to_run: str | None
    loads_on: tuple[str, ...]
    blockers: tuple[Blocker, ...]
    xla_lacks: tuple[str, ...]
    #: The newest release that the prediction knows of.
    tables_to: str
