"""What the host can read from a model's file, whatever its format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tfmatrix.formats import protos
from tfmatrix.model.case import Source
from tfmatrix.worker.formats.keras_config import KerasFile
from tfmatrix.worker.formats.tflite_file import TfliteFile
from tfmatrix.worker.graphs.graph import Graph
from tfmatrix.worker.messages import Signature, TensorSpec

#: The branch that is taken to have written a file that gives no sign of its age. It is the last
#: one before Keras 3, and reads nearly everything that older ones wrote.
USUAL_WRITER = "2.15"
_BUILD = "Name the function that makes the model with `tfmatrix check --build FILE.py:FUNCTION`."
_CASE = (
    "Write a case that restores it into the model's code: name the file under "
    "`saved_model`, and give `steps: {step: custom, function: FILE.py:NAME}`."
)


class Unreadable(Exception):
    """A file is not the model that its name says. The arguments are the cause and any hint."""


class NotAModel(Unreadable):
    """A file starts as a model does, but holds something else, and its name claims no more."""


class Unusable(Unreadable):
    """A file is sound, but cannot be run as it is."""


class NeedsCode(Unusable):
    """A file is sound, but holds weights and not the model that they belong to."""

    def __init__(self, what: str, restorable: bool = False) -> None:
        self.what, self.restorable = what, restorable
        hint = _BUILD if restorable else _CASE
        super().__init__(f"this is {what}, so it cannot be run without the model's code", hint)

    def __reduce__(self) -> tuple[type[Unusable], tuple[str, bool]]:
        """It leaves the reader's process by what `__init__` takes, and not by its message."""
        return NeedsCode, (self.what, self.restorable)


@dataclass(frozen=True)
class Outline:
    """A model's entry points, and what its file says of who wrote it."""

    #: One for each tag set. Those of Keras and TFLite files have signatures but no nodes.
    graphs: Sequence[Graph]
    #: The TensorFlow that wrote it, if the file says.
    written_by: str | None = None
    #: Otherwise, the branch that most likely did.
    likely_writer: str = USUAL_WRITER
    #: The TensorFlow that its package asks to be run with: a version, or a branch such as 2.15.
    pinned_tf: str | None = None
    #: The exact Keras that its package asks for.
    pinned_keras: str | None = None
    pinned_python: str | None = None
    #: By their roles among a job's inputs, its package's custom objects and the code they need.
    pickles: Mapping[str, Source] = field(default_factory=dict)
    #: It was saved with an optimizer.
    compiled: bool = False
    #: It holds a function as bytecode, which only the Python that wrote it can run.
    has_bytecode: bool = False
    #: Its signatures stand for the functions of a SavedModel that has none.
    functions_only: bool = False
    #: `tf.keras.models.load_model` is meant to take it.
    loads_in_keras: bool = False
    #: It holds layers or an optimizer of Keras 2, which the package tf_keras can restore.
    has_keras_2: bool = False
    #: For inputs that are ids, how many there are, where no graph shows that.
    id_limits: Mapping[str, int] = field(default_factory=dict)
    #: Some of the words that its lookup layers know, where no graph shows them.
    words: Sequence[bytes] = ()
    #: The same for each of its tables of integers.
    known_ids: Sequence[Sequence[int]] = ()
    keras: KerasFile | None = None
    tflite: TfliteFile | None = None

    def signature(self, graph: Graph, name: str) -> Signature:
        """The inputs and outputs of one of a graph's signatures, with any quantization."""
        if self.tflite:
            return self.tflite.entry_points[name].signature
        stated = graph.signatures[name]
        sides = (stated.inputs, stated.outputs)
        return Signature(*({key: _spec(side[key]) for key in sorted(side)} for side in sides))

    @property
    def size(self) -> int:
        """The bytes of its graphs, without their large constants."""
        return sum(graph.proto.ByteSize() for graph in self.graphs)


def _spec(info: Any) -> TensorSpec:
    if info.HasField("composite_tensor"):
        return TensorSpec("composite", kind="composite")
    known = info.dtype or not info.tensor_shape.unknown_rank
    dtype = protos.dtype_name(info.dtype) if known else "unknown"
    kind = "sparse" if info.HasField("coo_sparse") else None
    return TensorSpec(dtype, protos.shape_of(info.tensor_shape), kind)
