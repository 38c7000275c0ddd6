"""The typed records that the host and the worker share, and how they are written as JSON.

The host imports this module too, so it needs nothing but the standard library. A job with arguments
of its own defines them as subclasses of `Message`, in a module called `messages` beside its code.
"""

from __future__ import annotations

import contextlib
import importlib
import json
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Mapping, Sequence

_TYPE = "__tfmatrix__"
_CLASSES: dict[str, type[Message]] = {}


class Message:
    """The base of every dataclass that crosses between the host and the worker."""

    def __init_subclass__(cls) -> None:
        if _CLASSES.setdefault(_name_of(cls), cls) is not cls:
            raise TypeError(f"two messages are called {_name_of(cls)}")


def _name_of(cls: type) -> str:
    """The qualified name below the worker's package, which has another name on the host."""
    return f"{cls.__module__}.{cls.__qualname__}".replace(f"{__package__}.", "", 1)


def _class_named(name: str) -> type[Message]:
    module = name.rpartition(".")[0]
    if name not in _CLASSES and module.endswith(".messages"):
        with contextlib.suppress(ImportError):
            importlib.import_module(f"{__package__}.{module}")
    return _CLASSES[name]


def dumps(value: Any, sort_keys: bool = False) -> str:
    return json.dumps(
        value, default=lambda one: {_TYPE: _name_of(type(one)), **vars(one)}, sort_keys=sort_keys
    )


def loads(text: str | bytes) -> Any:
    """Raises ValueError, KeyError or TypeError if the text is not what `dumps` writes."""
    return json.loads(
        text, object_hook=lambda d: _class_named(d.pop(_TYPE))(**d) if _TYPE in d else d
    )


@dataclass(frozen=True)
class TensorSpec(Message):
    """An input or an output of a signature. A sparse or ragged one has a `kind` and `parts`."""

    dtype: str = ""
    shape: list[int | None] | None = None
    kind: str | None = None
    parts: Sequence[TensorSpec] = ()
    #: A quantized tensor's integer q stands for `scale * (q - zero_point)`.
    scale: float | None = None
    zero_point: int = 0


@dataclass(frozen=True)
class Signature(Message):
    """The inputs and outputs that a model's file states for one entry point."""

    inputs: Mapping[str, TensorSpec]
    outputs: Mapping[str, TensorSpec]


@dataclass(frozen=True)
class Dataset(Message):
    """The calls into which the host has split a file of rows or a folder of images."""

    #: The role of the job's input that holds them.
    role: str
    #: For images, whose pixels are stored from 0 to 255: the range in which the model gets them.
    pixels: Sequence[float] | None = None
    #: That range is one of several guesses, and is dropped if no output moves under it.
    is_a_guess: bool = False
    #: Why the rows do not fit this signature. There are then no calls.
    unfit: str = ""


def range_text(pixels: Sequence[float]) -> str:
    return "..".join(f"{end:g}" for end in pixels)


@dataclass(frozen=True)
class WrittenCall(Message):
    """One call, with each tensor as YAML spells it. Without `inputs`, they are generated."""

    inputs: Mapping[str, Any] | None = None
    outputs: Mapping[str, Any] | None = None
    gradients: Mapping[str, Any] | None = None
    #: The outputs were recorded from a model, and not worked out, so they may be random or empty.
    recorded: bool = False
    #: If this is set, the call stands for all the batches of the dataset.
    dataset: Dataset | None = None
    #: The call stands for all those that the export function returns.
    returned: bool = False
    #: The right class of each row, written as a tensor.
    labels: Any = None


@dataclass(frozen=True)
class OutputRule(Message):
    """What a case says about comparing one of its outputs."""

    atol: float = 0.0
    ignore: bool = False
    ranked_by: str | None = None


def tap_key(output: str) -> str:
    """The name under which the last tensor that moves before an output is compared."""
    return f"{output} (the tensor before it)"


def is_tap_key(key: str) -> bool:
    return key.endswith(tap_key(""))


class Compared(str, Enum):
    """What came of comparing one output. Only `matches` shows that the output is right."""

    MATCHES = "matches"
    DIFFERS = "differs"
    IGNORED = "ignored"
    RANDOM = "random"
    EMPTY = "empty"
    ALL_NAN = "all_nan"
    CONSTANT = "constant"
    NO_REFERENCE = "no_reference"
    #: An index in a ranking's last place has changed, and nobody measured whether it ties.
    UNMEASURED_TIE = "unmeasured_tie"
    #: It has changed, but its own noise is so large that a fault would look the same.
    NOISY = "noisy"


#: An output's relative errors are counted as none, as below each of these, and as the rest.
ERROR_EDGES = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)


@dataclass(frozen=True)
class Accuracy(Message):
    """How one output classifies the labelled rows. The first four count rows."""

    rows: int
    baseline: int
    target: int
    changed: int
    #: The baseline does no better than guessing, so the labels may not be meant for this output.
    by_chance: bool = False
    #: The range of pixels, if several were tried: the one on which the baseline does best.
    pixels: str | None = None
    #: The drop that is allowed, if that was the criterion.
    limit: float | None = None


@dataclass
class OutputResult(Message):
    """One output of a step, compared over all the calls. docs/results.md describes each key."""

    result: Compared
    values: int | None = None
    differing: int | None = None
    traded: int | None = None
    rows: int | None = None
    rows_agreeing: int | None = None
    drift: float | None = None
    tolerance: float | None = None
    worst: dict[str, Any] | None = None
    seeded: bool | None = None
    stated: bool | None = None
    message: str | None = None
    least_tolerance: float | None = None
    least_atol: float | None = None
    within_noise: int | None = None
    noise_ratio: float | None = None
    draws: int | None = None
    accuracy: Accuracy | None = None
    errors: list[int] | None = None
    moved_most: list[dict[str, Any]] | None = None
    first_weight: dict[str, str] | None = None

    def __post_init__(self) -> None:
        self.result = Compared(self.result)


@dataclass(frozen=True)
class Reading(Message):
    """The arguments of a job that loads a model. An empty `signature` means loading only."""

    tags: Sequence[str] | None
    signature: str


@dataclass(frozen=True)
class Tap(Message):
    """A tensor inside a model, whose value is read while the model runs."""

    #: Empty for the main graph.
    function: str
    tensor: str
    #: Its number in TensorFlow's DataType.
    dtype: int


@dataclass(frozen=True)
class Exercise(Message):
    """What the search for inputs has settled about a signature, apart from its calls."""

    #: The outputs that depend on the inputs or on state, and did not move with them.
    unmoved: Sequence[str] = ()
    #: For some of those, the last tensor before it that did move.
    taps: Mapping[str, Tap] = field(default_factory=dict)
    #: How many times in a row a signature that writes state is called.
    turns: int = 0
    #: Whether this signature writes state, and the calls of others that write what it reads.
    writes: bool = False
    writers: Sequence[tuple[str, Sequence[WrittenCall]]] = ()
    #: For each of the user's calls, those of the writers that the user has put since the last:
    #: each as a writer and an index into its calls.
    preceding: Sequence[Sequence[tuple[str, int]]] = ()


@dataclass(frozen=True)
class Calling(Reading):
    """The arguments of a job that turns the case's calls into tensors."""

    calls: Sequence[WrittenCall]
    rules: Mapping[str, OutputRule] = field(default_factory=dict)
    exercise: Exercise | None = None
    #: Keras is to make each call through `predict` too.
    predict: bool = False
    #: The right answers are the calls' gradients, and not their outputs.
    gradients: bool = False


@dataclass(frozen=True)
class StartingCalls(Message):
    """The calls from which the search for one signature's inputs starts."""

    #: The user's own, and the model's warm-up requests. All of them are made.
    given: Sequence[WrittenCall] = ()
    warm_ups: Sequence[WrittenCall] = ()
    #: Generated calls, in pairs of one size, with the likeliest to run first.
    guesses: Sequence[Sequence[WrittenCall]] = ()
    #: Where each of `given` stands among the user's calls to all the signatures.
    positions: Sequence[int] = ()
    #: Some of the keys of each of the model's tables of integers, where no graph shows them.
    known_ids: Sequence[Sequence[int]] = ()


@dataclass(frozen=True)
class Exploring(Calling):
    """The arguments of the job that finds inputs which reach all of a signature."""

    #: By signature: this one's, and those of any others that may write state.
    supplies: Mapping[str, StartingCalls] = field(default_factory=dict)
    #: Without this, only the supplied calls are made.
    search: bool = True
    #: An output counts as moving only if it moves well beyond this.
    tolerance: float | None = None
    #: Some step converts the model.
    converted: bool = False
    #: Some step's runtime may round or narrow integers in its own way.
    wide_integers: bool = False


@dataclass(frozen=True)
class Explored(Message):
    """The calls that the search adds to the supplied ones, and how far they all reach."""

    calls: Sequence[WrittenCall]
    exercise: Exercise
    branches: int
    #: Each branch that no call took, in words.
    missed: Sequence[str]
    #: Why the warm-up requests were left out.
    warm_up_error: str | None = None
    #: Every output moved so far that the same calls serve any tolerance below this.
    serves_up_to: float = 0.0
    #: The indices of the user's datasets that are images in a range under which nothing moves.
    idle: Sequence[int] = ()


@dataclass(frozen=True)
class Using(Reading):
    """The usual arguments of a runtime's `convert` and `load`."""

    #: Its section of the case file.
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Comparing(Message):
    """The arguments of the job that compares stored answers with their reference."""

    tolerance: float | None
    #: The reference is the same step's answers on another release, and nothing else counts.
    across: bool = False
    #: The answers come from a quantized copy of the reference's model.
    quantized: bool = False
    #: The significant bits of a narrower float type that such a copy holds its weights in.
    bits: int = 53
    max_accuracy_drop: float | None = None
    #: Count the errors by size, and find the rows that moved most.
    detailed: bool = False
    #: The answers come from a converted copy of a user's model.
    converted: bool = False


#: Takes the place of a float type's bits for an output whose noise is that of quantization.
QUANTIZED = 0


@dataclass(frozen=True)
class Shaking(Message):
    """The noise that a comparison must know before it can call some outputs wrong."""

    #: By output, the indices of the calls, and the bits of the rounding to imitate.
    calls: Mapping[str, Sequence[int]]
    bits: Mapping[str, int]
    #: The reference's weights were not quantized, so their rounding is part of the noise.
    weights: bool = False
    #: Some error is too large for rounding to be a likely cause.
    grave: bool = False
    #: How often the model is shaken.
    runs: int = 16
    #: A cheaper measurement to try first. Fewer runs find less noise, so a match under it stands.
    brief: Shaking | None = None


@dataclass(frozen=True)
class Counterpart(Message):
    """A signature of the reference's model, and the one of another model that stands for it."""

    original: Signature
    name: str
    signature: Signature
    #: For each input of `signature`, the original's.
    inputs: Mapping[str, str]


@dataclass(frozen=True)
class Running(Message):
    """The arguments of the job that loads a model on a runtime, and stores its answers."""

    #: The runtime's module, and the arguments of its `load`.
    runtime: str
    args: Message
    #: The phase in which the calls are made.
    phase: str = "call"
    #: Compare the answers in the same process, and store none.
    compare: Comparing | None = None
    #: The answers are the reference. It is a job of its own, so that no step checks itself.
    is_reference: bool = False
    #: Serve all these signatures. The calls and the answers of each have its number in their role.
    signatures: Sequence[str] = ()
    #: Measure this noise, and store no answers.
    shaking: Shaking | None = None
    #: The calls were made for another model. These are by the names of that one's signatures, and
    #: the one that is measured has the empty name too.
    counterparts: Mapping[str, Counterpart] | None = None


@dataclass(frozen=True)
class Probing(Reading):
    """The arguments of a job that studies a model through one of TensorFlow's loaders."""

    #: The loader's module.
    runtime: str
    tolerance: float | None = None


@dataclass(frozen=True)
class Reloading(Reading):
    """The arguments of the job that checks a re-saved copy against the original's signatures."""

    signatures: Mapping[str, Signature]


@dataclass(frozen=True)
class CaseFunction(Reading):
    """The arguments of a job that runs a function of the case. Paths are below its folder."""

    file: str
    folder: str
    function: str
    params: Mapping[str, Any]
    #: The calls to make to the callable that an export function returns.
    calls: Sequence[WrittenCall] = ()
    #: How to compare the outputs of calls that an export function returns.
    rules: Mapping[str, OutputRule] = field(default_factory=dict)


@dataclass(frozen=True)
class Described(Message):
    """What the writer found when it read a model's file and built the calls."""

    signatures: Mapping[str, Signature]
    #: Every output that is compared has its reference.
    complete: bool
    #: Some output holds indices that may trade places.
    rankings: bool
    calls: int = 0
    rows: int = 0
    #: How many more calls are made to draw random outputs.
    draws: int = 0


@dataclass(frozen=True)
class Built(Message):
    """What the model is like that the user's function makes for a file of weights."""

    signature: Signature
    id_limits: Mapping[str, int]
    is_keras: bool
    compiled: bool


@dataclass(frozen=True)
class Training(Reading):
    """The arguments of a job that trains a model for a few steps."""

    tolerance: float | None = None
    #: The user trains it even if it was saved without an optimizer.
    insists: bool = False
    #: The batches were made for another model. These are its names for this one's inputs.
    inputs: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Replayed(Message):
    """How a reproducer ended: its exit status, and the last stage and phase that it announced."""

    status: int
    stage: str | None
    phase: str | None


@dataclass(frozen=True)
class Timing(Message):
    """The seconds that loading a model took, and its first call, and a call once it was warm."""

    load: float
    first_call: float
    steady_call: float


@dataclass(frozen=True)
class ModelSettings(Message):
    """What every job must know to open a model."""

    #: A key of `formats.FORMATS`.
    format: str = "saved_model"
    #: Keras refuses to run code that is stored in the file.
    safe_mode: bool = True
    #: As in `Case`.
    build: str = ""


@dataclass(frozen=True)
class DeviceSettings(Message):
    """The part of a device that the worker sets up."""

    gpu: bool = False
    replicas: int = 1
    tf32: bool = False


@dataclass(frozen=True)
class Converted(Message):
    """What a converter has written."""

    bytes: int
    #: For a TFLite file, the oldest release of TensorFlow whose interpreter has its ops' versions.
    oldest: str | None = None
    #: It matches only since its fused RNNs are reset after each call.
    needs_reset: bool | None = None
