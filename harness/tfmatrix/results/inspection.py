"""The format of `inspect --json`."""

from typing import Literal

from tfmatrix.files import FORMAT
from tfmatrix.results.base import Stored


class TensorInfo(Stored):
    """The dtype and the shape of an input or an output."""

    dtype: str
    shape: list[int | None] | None
    #: A quantized tensor's integer q stands for `scale * (q - zero_point)`.
    scale: float | None = None
    zero_point: int | None = None


class SignatureInfo(Stored):
    """One entry point of a model."""

    name: str
    tags: tuple[str, ...]
    inputs: dict[str, TensorInfo]
    outputs: dict[str, TensorInfo]


class Blocker(Stored):
    """Something in a model that some releases lack."""

    kind: Literal[
        "op",
        "attribute",
        "xla_call_module",
        "custom_op",
        "stablehlo",
        "kernel",
        "object",
        "keras",
        "tflite",
    ]
    #: An op, or else the kind of object or the layer.
    op: str
    attribute: str | None = None
    version: int | None = None
    stablehlo: str | None = None
    package: str | None = None
    #: For a part of a Keras file, the minors of Keras that take it. "2" stands for Keras 2.
    keras: tuple[str, ...] | None = None
    since: str | None
    removed_in: str | None
    #: None for the main graph.
    function: str | None
    inference: bool
    #: A release that lacks it fails to load, fails to call, may do so, ignores it, or needs a
    #: package. `session_only` stops `tf.saved_model.load`, but not a session or TF Serving.
    #: `compile` stops Keras's `load_model`, unless that is given `compile=False`.
    effect: Literal["load", "call", "may_fail", "ignored", "package", "session_only", "compile"]

    @property
    def name(self) -> str:
        version = f" version {self.version}" if self.version else ""
        version = f" with StableHLO {self.stablehlo}" if self.stablehlo else version
        return self.op + (f".{self.attribute}" if self.attribute else version)


class Inspection(Stored):
    """What a model's file says, and which releases are predicted to load it."""

    format: int = FORMAT
    model: str = ""
    kind: str = "saved_model"
    written_by: str | None
    signatures: tuple[SignatureInfo, ...]
    oldest: str | None
    oldest_to_run: str | None
    loads_on: tuple[str, ...]
    #: For a Keras file, the Keras that wrote it, and the minors that are predicted to load it.
    keras_version: str | None = None
    keras_loads_on: tuple[str, ...] | None = None
    #: Nothing is predicted of the releases before this one.
    examined_from: str | None = None
    #: Its classes that the tables do not cover. With any, no release is said to load it.
    unexamined: tuple[str, ...] | None = None
    blockers: tuple[Blocker, ...]
    xla_lacks: tuple[str, ...]
    #: The newest release that the prediction knows of.
    tables_to: str


class PassedOver(Stored):
    """A file that looks like a model, and cannot be read as one."""

    file: str
    message: str


class Inspections(Stored):
    """All the models in a path."""

    format: int = FORMAT
    models: tuple[Inspection, ...]
    passed_over: tuple[PassedOver, ...]
