"""Decide whose fault a failure is. This is the only place where that is decided.

`error`, `crash`, `timeout` and `out_of_memory` accuse the subject, are cached and get published.
So they need evidence, and doubt means `broken`. The worker asks about exceptions, and
the host about processes that died or were stopped.
"""

from __future__ import annotations

import dis
import errno
import inspect
import os
import re
import resource
import signal
import traceback
from types import FrameType
from typing import Container, Iterator, Mapping, NamedTuple, Sequence

_TENSORFLOW = ("tensorflow", "tensorflow_core", "tensorflow_estimator", "keras", "tf_keras")
# Libraries that raise on behalf of whoever called them, as the standard library does.
_BYSTANDERS = frozenset(
    {"absl", "astunparse", "gast", "google", "h5py", "ml_dtypes", "numpy", "optree", "six", "wrapt"}
)
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# Decorators, lazy modules and tf.function come between a caller and what it asked for.
_GO_BETWEENS = re.compile(
    r"\.(module_wrapper|deprecation_wrapper|lazy_loader|deprecation|dispatch|traceback_utils"
    r"|tf_export|tf_should_use|weak_tensor_ops|trackable\.base|tracking\.base"
    r"|autograph\.impl\.api)$"
)
_BINDERS = re.compile(r"\.(polymorphic_function|polymorphism|def_function|eager\.function)\b")
_WRONG_CALL = re.compile(
    r"unexpected keyword argument|missing (\d+|a) required|missing required (positional )?argument"
    r"|takes .* positional argument|too many positional arguments|multiple values for"
    r"|keyword argument not understood|unrecognized keyword argument",
    re.IGNORECASE,
)

_DISK_FULL = re.compile(r"no space left|disk quota exceeded", re.IGNORECASE)
#: A write that meets one of these can be cut short in silence, so they count anywhere in a log.
_WRITE_REFUSED = re.compile(f"{_DISK_FULL.pattern}|file too large", re.IGNORECASE)
_REFUSALS = [
    getattr(errno, name)
    for name in """
    ENOSPC EDQUOT EFBIG EROFS EMFILE ENFILE ENOMEM EAGAIN EACCES EPERM EIO ESTALE ENOLCK EXDEV
    ECONNREFUSED ECONNRESET ECONNABORTED ENETDOWN ENETUNREACH EHOSTDOWN EHOSTUNREACH ETIMEDOUT
    EADDRINUSE EADDRNOTAVAIL
    """.split()
]
_NO_MEMORY = (
    r"bad_alloc|OOM when allocating|[Oo]ut of memory|[Ff]ailed to allocate|Unable to allocate"
    r"|failed to map segment|cannot allocate memory|can't start new thread|Thread .* creation"
    r"|pthread_create(?!\.c)"  # the file of that name is in the stack of any thread that crashes
)
_NO_NETWORK = (
    r"URL fetch failure|urlopen error|Name or service not known|failure in name resolution"
    r"|[Cc]ould(n't| not) (resolve|connect to) (host|server)|Error executing an HTTP request"
    r"|failed to connect to all addresses|CERTIFICATE_VERIFY_FAILED|DNS resolution failed"
)
_NO_CUDA = (
    r"libdevice not found|[Cc]an't find libdevice|Failed to launch ptxas|[Cc]ouldn't (invoke|find)"
    r" (a suitable version of )?(ptxas|nvlink)|DNN library (is not found|initialization failed)"
    r"|cudaSetDevice\(\)|cudaGetDevice\(\)|CUDA driver version is insufficient|without BLAS support"
    r"|no kernel image is available|cuDNN failed to initialize|Could not create cudnn handle"
    r"|CUDA_ERROR_(OUT_OF_MEMORY|NO_DEVICE|NOT_INITIALIZED|UNSUPPORTED_PTX_VERSION|NO_BINARY_FOR_GPU"
    r"|ECC_UNCORRECTABLE|DEVICE_UNAVAILABLE|SYSTEM_\w+)"
    r"|CU(BLAS|DNN|SOLVER|SPARSE)_STATUS_(NOT_INITIALIZED|ALLOC_FAILED)"
)
_LACKS = (_NO_MEMORY, _NO_NETWORK, _NO_CUDA, "Failed to construct locale")
_MACHINE_TROUBLE = re.compile("|".join([*(re.escape(os.strerror(n)) for n in _REFUSALS), *_LACKS]))
_DENIED = re.compile("|".join(os.strerror(n) for n in (errno.EACCES, errno.EPERM, errno.EXDEV)))
_MISSING_FILE = re.compile(
    r"No such file|No file or directory found|[Ff]ile (does not exist|not found)|No files matched"
    r"|Failed to find any matching files|Could not find directory|No (images|text files) found"
)
# A compiler refuses a toolchain's flags in these ways.
_WRONG_FLAG = re.compile(
    r"Unknown command line argument|: for the --?\S+ option: |unknown custom value for --"
    r"|target backend '[^']*' not registered"
)
_LIMIT_SIGNALS = (signal.SIGXCPU, signal.SIGXFSZ)
_LIMITS = {
    "ulimit -v": resource.RLIMIT_AS,
    "ulimit -d": resource.RLIMIT_DATA,
    "ulimit -t": resource.RLIMIT_CPU,
}
#: In these phases only tfmatrix's own code runs. Before the first phase, the same is true.
_OWN_PHASES = (None, "compare")
#: With these, a model says that it lacks something, whatever its inputs are.
_NOT_ABOUT_INPUTS = ("FailedPreconditionError", "NotFoundError")


class Ending(NamedTuple):
    """What the host knows of a job that failed."""

    outcome: str
    phase: str | None
    log: str = ""
    signal: int | None = None
    #: What the process said of its death.
    last_words: str = ""
    #: The resource limits that it inherited, as `limits_in_force` names them.
    limits: Sequence[str] = ()
    #: It was stopped or kept waiting for the processor, and so did not get all its time.
    starved: bool = False
    #: It was idle with a network connection open when its time ran out.
    connected: bool = False
    on_gpu: bool = False


def says_disk_full(text: str) -> bool:
    return bool(_DISK_FULL.search(text))


def limits_in_force() -> list[str]:
    """The limits under which a healthy process can die without saying why."""
    unlimited = resource.RLIM_INFINITY
    return [name for name, kind in _LIMITS.items() if resource.getrlimit(kind)[0] != unlimited]


def excuse_for_ending(ending: Ending) -> str | None:
    """Why a job's failure says nothing about its subject, or None if it does."""
    for pattern in (_WRITE_REFUSED, *([re.compile(_NO_CUDA)] if ending.on_gpu else [])):
        found = pattern.search(ending.log)
        if found:
            return f"the machine refused: {found.group()}"
    if ending.outcome == "mismatch":
        return None
    if ending.phase in _OWN_PHASES:
        return "this happened in tfmatrix's own code"
    if ending.outcome == "timeout" and ending.starved:
        return "it was stopped, or kept waiting for the processor, for most of that time"
    if ending.outcome == "timeout" and "jit-compiled from PTX" in ending.log:
        return "the driver had to compile this release's kernels for the GPU"
    if ending.outcome == "timeout" and ending.connected:
        return "it was waiting on a network connection"
    if ending.outcome == "timeout" and re.search(_NO_NETWORK, ending.log):
        return "it could not reach the network"
    if ending.outcome != "crash":
        return None
    if ending.signal in _LIMIT_SIGNALS:
        return "it met a resource limit of this machine"
    if _MACHINE_TROUBLE.search(ending.last_words or ending.log[-1000:]):
        return "the machine refused it something that it needed"
    if ending.limits and not ending.last_words:
        return f"it ran under {' and '.join(ending.limits)}, which can end a healthy process so"
    return None


def sandbox_refusal(text: str) -> str | None:
    """The flag to try, if what a confined job said could be the sandbox's doing."""
    if re.search(_NO_NETWORK, text):
        return "the sandbox has no network. To open it, add --allow-network"
    if _DENIED.search(text):
        return "the sandbox withholds files and sockets. Add --allow PATH, or --allow-network"
    return None


def tool_had_no_chance(output: str) -> bool:
    """Whether a tool that failed was refused by the machine, or was given a wrong flag."""
    return bool(_MACHINE_TROUBLE.search(output) or _WRONG_FLAG.search(output))


def may_be_the_inputs(raised: str | None) -> bool:
    """Whether an exception of this type, raised by a call, could mean that its inputs are wrong."""
    return raised not in _NOT_ABOUT_INPUTS


def classify(
    error: BaseException, folders: Mapping[str, str], subjects: Sequence[str] = ()
) -> tuple[str, str]:
    """An exception's outcome and message. `folders` and `subjects` are the job's."""
    # AutoGraph raises a copy from its own frame; the original knows where it came from.
    while hasattr(error.__context__, "ag_error_metadata"):
        assert error.__context__ is not None
        error = error.__context__
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, ImportError) or _MACHINE_TROUBLE.search(message):
        return "broken", message
    if any(map(_is_refusal, _causes(error))):
        return "broken", message
    for path in _withheld_paths(message):
        return "broken", f"{message} ({path}: {os.strerror(errno.EACCES)})"
    if _MISSING_FILE.search(message) and not _names_the_model(message, folders):
        advice = (
            ". If the case needs this file, list it under `files`." if "case" in folders else ""
        )
        return "broken", message + advice
    if _unreadable_module(error):
        return "broken", message + ". A file of the case or of the environment cannot be imported."
    return ("error" if _raised_by_subject(error, {*_TENSORFLOW, *subjects}) else "broken"), message


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """An exception, and those that were being handled when it was raised."""
    for _ in range(20):  # a chain can be made to go round in a circle
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _is_refusal(error: BaseException) -> bool:
    if isinstance(error, (MemoryError, ConnectionError)):
        return True
    from_network = type(error).__module__.partition(".")[0] in ("socket", "ssl", "urllib", "http")
    return from_network or (isinstance(error, OSError) and error.errno in _REFUSALS)


def _names_the_model(message: str, folders: Mapping[str, str]) -> bool:
    """Whether a missing file is one that TensorFlow wrote or should have written.

    Any other is a file of the user's, which we may have withheld.
    """
    if "case" in folders and folders["case"] in message:
        return False
    return any(folder in message for folder in folders.values())


def _withheld_paths(message: str) -> Iterator[str]:
    """The paths in a message that exist and cannot be opened. TFLite says only "Could not open".

    Source files do not count, since a model's errors name the script that built it.
    """
    for path in re.findall(r"(?<![\w.<>/])/[\w.+@-]+(?:/[\w.+@-]*[\w])+", message):
        try:
            os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
        except OSError as error:
            if isinstance(error, PermissionError) and not path.endswith((".py", ".ipynb")):
                yield path


def _unreadable_module(error: BaseException) -> bool:
    """TensorFlow imports much on first use, so damaged source or bytecode has its frames."""
    if isinstance(error, SyntaxError):  # AutoGraph parses strings, which have no file
        return os.path.isfile(error.filename or "")
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(frames) and frames[-1].f_code.co_filename.startswith("<frozen importlib")


def _raised_by_subject(error: BaseException, subjects: Container[str]) -> bool:
    below: list[FrameType] = []  # the subject's frames under the line that called it
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        package = _module(frame).partition(".")[0]
        if package in subjects:
            below.append(frame)
        elif package not in _BYSTANDERS and not _is_standard(frame):
            if not below:
                return _from_native_code(error, frame, subjects)
            return not _is_callers_mistake(error, below, ours=package == _module_root())
    return bool(below)


def _is_callers_mistake(error: BaseException, below: Sequence[FrameType], ours: bool) -> bool:
    """Whether the calling line asked for a missing attribute, or made a call that does not bind.

    The same exceptions from deeper inside TensorFlow, as when it restores a model, are its own.
    """
    if isinstance(error, AttributeError):
        return all(
            frame.f_code.co_name in ("__getattr__", "__getattribute__")
            or ("module" in str(error) and _GO_BETWEENS.search(_module(frame)))
            for frame in below
        )
    if not (isinstance(error, (TypeError, ValueError)) and _WRONG_CALL.search(str(error))):
        return False
    # Our own calls take their arguments from the signature, so a loaded model must accept them.
    return all(
        _GO_BETWEENS.search(_module(frame)) or (not ours and _hands_arguments_on(frame))
        for frame in below
    )


def _hands_arguments_on(frame: FrameType) -> bool:
    code = frame.f_code
    return bool(
        code.co_flags & inspect.CO_VARKEYWORDS
        or code.co_name == "validate_kwargs"
        or _BINDERS.search(_module(frame))
    )


def _module(frame: FrameType) -> str:
    # The globals name the right module even for code that AutoGraph rewrote.
    return str(frame.f_globals.get("__name__", ""))


def _module_root() -> str:
    return __name__.partition(".")[0]


def _is_standard(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file.startswith("<frozen ") or (
        file.startswith(_STANDARD_LIBRARY) and "-packages" not in file
    )


def _from_native_code(error: BaseException, frame: FrameType, subjects: Container[str]) -> bool:
    """C++ leaves no frame, but its exception has TensorFlow's type and no `raise` in the caller."""
    if type(error).__module__.partition(".")[0] not in subjects:
        return False
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] != "RAISE_VARARGS"
