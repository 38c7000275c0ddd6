"""Whose exception is it? `error` if TensorFlow, Keras or IREE raised it, else `broken`."""

from __future__ import annotations

import os
import re
import traceback
from types import FrameType

_SUBJECTS = frozenset(
    {"tensorflow", "tensorflow_core", "tensorflow_estimator", "keras", "tf_keras", "iree"}
)
# Libraries that raise on behalf of whoever called them, as the standard library does.
_BYSTANDERS = frozenset(
    {"absl", "astunparse", "gast", "google", "h5py", "ml_dtypes", "numpy", "optree", "six", "wrapt"}
)
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# Decorators and lazy modules stand between a caller and an API that is not there.
_GO_BETWEENS = re.compile(
    r"\.(module_wrapper|deprecation_wrapper|lazy_loader|deprecation|dispatch|traceback_utils"
    r"|tf_export|tf_should_use|weak_tensor_ops|trackable\.base|tracking\.base"
    r"|autograph\.impl\.api)$"
)
_WRONG_CALL = re.compile(
    r"unexpected keyword argument|missing \d+ required|takes .* positional argument"
)
_MACHINE_TROUBLE = re.compile(
    r"No space left on device|Disk quota exceeded|Too many open files|Read-only file system"
    r"|Permission denied|can't start new thread|Cannot allocate memory"
)


def classify(error: BaseException, case_folder: str | None) -> tuple[str, str]:
    """The outcome and the message."""
    # AutoGraph raises a copy from its own frame; the original knows where it came from.
    while hasattr(error.__context__, "ag_error_metadata"):
        assert error.__context__ is not None
        error = error.__context__
    message = f"{type(error).__name__}: {error}"
    if case_folder and case_folder in message and "No such file" in message:
        return "broken", message + ". If the case needs this file, list it under `files`."
    if isinstance(error, (ImportError, MemoryError)) or _MACHINE_TROUBLE.search(message):
        return "broken", message
    if _unreadable_module(error):
        return "broken", message + ". A file of the case or of the environment cannot be imported."
    return ("error" if _raised_by_subject(error) else "broken"), message


def _unreadable_module(error: BaseException) -> bool:
    """TensorFlow imports much on first use, so damaged source or bytecode has its frames."""
    if isinstance(error, SyntaxError):  # AutoGraph parses strings, which have no file
        return os.path.isfile(error.filename or "")
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(frames) and frames[-1].f_code.co_filename.startswith("<frozen importlib")


def _raised_by_subject(error: BaseException) -> bool:
    missing_api = (isinstance(error, AttributeError) and "module" in str(error)) or (
        isinstance(error, TypeError) and bool(_WRONG_CALL.search(str(error)))
    )
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        # The globals name the right module even for code that AutoGraph rewrote.
        module = str(frame.f_globals.get("__name__", ""))
        package = module.partition(".")[0]
        if package in _SUBJECTS:
            if not (missing_api and _GO_BETWEENS.search(module)):
                return True
        elif package not in _BYSTANDERS and not _is_standard(frame):
            return _from_native_code(error, frame)
    return False


def _is_standard(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file.startswith("<frozen ") or (
        file.startswith(_STANDARD_LIBRARY) and "-packages" not in file
    )


def _from_native_code(error: BaseException, frame: FrameType) -> bool:
    """C++ leaves no frame, but its exception has TensorFlow's type and no `raise` in the caller."""
    if type(error).__module__.partition(".")[0] not in _SUBJECTS:
        return False
    import dis

    return dis.opname[frame.f_code.co_code[frame.f_lasti]] != "RAISE_VARARGS"
