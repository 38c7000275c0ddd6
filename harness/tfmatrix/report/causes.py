"""Failures that people meet often, in plain words and with the remedy."""

import re
from typing import NamedTuple

from tfmatrix.model.outcomes import Outcome


class Cause(NamedTuple):
    """A pattern of messages, and its explanation."""

    pattern: str
    words: str
    #: The options of `check` with which the remedy can be tried.
    options: tuple[tuple[str, str], ...] = ()


_KERAS_2 = (("--with", "tf_keras"), ("--env", "TF_USE_LEGACY_KERAS=1"))
_KNOWN = (
    Cause(
        r"left_branch_shape|then and else branches do not match",
        "A cond has branches of different rank, and XLA needs one shape for both. This often comes "
        "from `if tf.rank(x) == ...` after a `tf.squeeze`. Give the squeeze an axis so that the "
        "rank is fixed, or run without jit_compile.",
    ),
    Cause(
        r"(DT_STRING|\bstring\b).*(XLA|xla)|(XLA|xla).*(DT_STRING|\bstring\b)"
        r"|XLA_CPU_JIT.*(ParseExample|Lookup|String)",
        "XLA has no strings, so a signature that takes text or tf.Example cannot be compiled. "
        "Parse and tokenize outside it, and export a second signature that takes numbers.",
    ),
    # Keras has one message for both of the next two. `<model>` alone is a SavedModel's folder.
    Cause(
        r"File format not supported: filepath=<model>/|is an accessible `\.keras` zip file",
        "This is an HDF5 file, which Keras 2 loads under any name. Keras 3, which comes with "
        "TensorFlow 2.16, takes it only with the ending .h5 or .hdf5. Rename the file and check "
        "it again, or install tf_keras and set TF_USE_LEGACY_KERAS=1.",
        _KERAS_2,
    ),
    Cause(
        r"File format not supported|Keras 3 only supports",
        "Keras 3, which comes with TensorFlow 2.16, refuses a SavedModel folder. Load it with "
        "`tf.saved_model.load` or `keras.layers.TFSMLayer`, or install tf_keras and set "
        "TF_USE_LEGACY_KERAS=1.",
        _KERAS_2,
    ),
    Cause(
        r"safe_mode|enable_unsafe_deserialization",
        "The file holds Python code, as in a Lambda layer, which Keras's safe mode refuses to run. "
        "If you trust the file, turn that off with --no-safe-mode.",
    ),
    Cause(
        r"Unknown variable|[Tt]his optimizer can only be called for the variables",
        "Keras 3 has dropped the optimizer's state, and has bound the new optimizer to other "
        "variables. Compiling the model again makes `fit` run, but from a fresh optimizer.",
    ),
    Cause(
        r"bad marshal data|unknown opcode",
        "The file holds Python bytecode, as a Lambda layer does, which runs only on the Python "
        "that wrote it. Name that one with --python, or save the model again with a layer class.",
    ),
    Cause(
        r"No module named 'pkg_resources'",
        "A package needs pkg_resources, which newer setuptools lack.",
        (("--with", "setuptools<80"),),
    ),
    Cause(
        r"unresolved custom op",
        "The file has a custom op. Name a module that registers it with --import; see "
        "docs/own-models.md.",
    ),
    Cause(
        r"no release of tensorflow-decision-forests==1\.1[12]\.",
        "Decision forests 1.11 and 1.12 need exactly TensorFlow 2.18.0 and 2.19.0, so try that "
        "patch. From 2.20 on, their ops come with ydf-tf.",
    ),
    Cause(
        r"Could not locate function '(mse|mae)'|Could not deserialize 'keras\.(metrics|losses)",
        "Keras 3 cannot restore the loss that Keras 2 saved. For inference, load the file with "
        "compile=False.",
    ),
    Cause(
        r"Unrecognized keyword arguments|Unknown layer: '?(\w*OpLambda|TensorFlowOpLayer)"
        r"|parent module keras\.src\.engine|Could not locate class '(Functional|\w*OpLambda)",
        "The file describes a layer in a way that this release's Keras does not know.",
    ),
    Cause(
        r"Unknown (layer|activation|loss|metric)|Could not locate (class|function)",
        "The model has a custom layer or function. Name the file that defines it with "
        "--import FILE.py.",
    ),
    Cause(
        r"Select TensorFlow op|Flex delegate",
        "The file was converted with SELECT_TF_OPS, and this release's interpreter has no delegate "
        "that runs such ops.",
    ),
    Cause(
        r"Op type not registered 'DisableCopyOnRead'",
        "TensorFlow 2.12 and later put this op into a model's save function, and releases before "
        "2.10 lack it. Inference never needs it: `tfmatrix downgrade` writes a copy without it.",
    ),
    Cause(
        r"XlaCallModule",
        "The model holds a compiled StableHLO module, as jax2tf and torch-xla write, in a version "
        "that is too new for this release. Export it again with an older JAX or serialization "
        "version. `tfmatrix inspect` names the first release that runs it.",
    ),
    Cause(
        r"Op type not registered",
        "This release lacks an op. `tfmatrix inspect` says whether a later one has it. If it is a "
        "custom op, add its package with --with PACKAGE --import MODULE.",
    ),
    Cause(
        r"no attribute 'add_slot'",
        "The model was saved with a Keras 2 optimizer, which Keras 3 cannot restore. Save it again "
        "with include_optimizer=False, or import tf_keras before loading.",
        (("--with", "tf_keras"), ("--import", "tf_keras")),
    ),
    Cause(
        r"Could not find variable",
        "This loader leaves the model's variables unrestored. A TF1 Hub module has no saver for "
        "it, so load that with `tf.saved_model.load`. If Keras 3 made the model, write it with "
        "`model.export`, and not with `tf.saved_model.save`.",
    ),
    Cause(
        r"Cannot assign a device for operation",
        "The graph is pinned to a device that this machine lacks. Export it with "
        "clear_devices=True, or serve it with allow_soft_placement.",
    ),
    Cause(
        r"Read (less|fewer) bytes than requested|Checksum does not match|not an sstable",
        "The files under variables/ are cut short or damaged. Copy the model again.",
    ),
)


_OUR_LIMIT = Cause(
    "",
    "This limit is ours. Raise `memory` or `timeout` in a matrix.yaml in this folder. Loading a "
    "graph whose weights are constants can take over eight times its size.",
)


def cause_of(message: str, *outcomes: Outcome) -> Cause | None:
    if {Outcome.TIMEOUT, Outcome.OUT_OF_MEMORY} & {*outcomes}:
        return _OUR_LIMIT
    return next((cause for cause in _KNOWN if re.search(cause.pattern, message)), None)
