"""Import the user's own Python: a function of the case, and the modules that a model needs."""

from __future__ import annotations

import contextlib
import filecmp
import importlib.util
import os
import re
import shutil
import sys
import traceback
from typing import Any, Iterator

from ..job import Job, Refused
from ..messages import CaseFunction
from . import compat

_NAMES_THE_API = re.compile(r"(module|module named|from) '(keras|tf_keras|tensorflow)\b|eyword arg")


@contextlib.contextmanager
def blaming_removed_api() -> Iterator[None]:
    """For code that is a part of a model: if a release lacks what it uses, the model is lost."""
    try:
        yield
    except (ImportError, AttributeError, TypeError) as error:
        if not (_NAMES_THE_API.search(str(error)) or "not supported in Keras 3" in str(error)):
            raise
        traceback.print_exc()
        raise Refused(f"{type(error).__name__}: {error}", type(error).__name__) from None


def import_modules(job: Job[Any]) -> list[Any]:
    """Import what the case lists. A file is named by its input's role and its path there."""
    names = [name for name in job.imports if not _is_the_cases_file(job, name)]
    return [import_file(job, name) if name.endswith(".py") else _import(name) for name in names]


def _is_the_cases_file(job: Job[Any], name: str) -> bool:
    """`find_function` runs that file, and Keras refuses a layer that is registered twice."""
    if not (name.endswith(".py") and isinstance(job.args, CaseFunction)):
        return False
    role, _, inside = name.partition("/")
    own = os.path.join(job.inputs["case"], job.args.file)
    return filecmp.cmp(os.path.join(job.inputs[role], inside), own, False)


def _import(name: str) -> Any:
    known = name in sys.modules
    module = importlib.import_module(name)
    # These two packages register their ops only when the ops are first used.
    if name == "tensorflow_addons" and not known:
        module.register_all()
    if name == "tensorflow_io" and not known:
        dir(importlib.import_module("tensorflow_io.python.ops").core_ops)
    return module


def import_file(job: Job[Any], name: str) -> Any:
    role, _, inside = name.partition("/")
    file, own_name = os.path.join(job.inputs[role], inside), f"tfmatrix_{role}"
    if own_name not in sys.modules:
        sys.path.append(os.path.dirname(file))
        stem = os.path.basename(file)[: -len(".py")]
        # The case may import the file too, and must get this module.
        same = _is_found_as(stem, file)
        sys.modules[own_name] = importlib.import_module(stem) if same else _execute(own_name, file)
    return sys.modules[own_name]


def _is_found_as(name: str, file: str) -> bool:
    """Whether `import name` gives this file or a copy of it, and not an installed package."""
    if name in sys.modules:
        found = getattr(sys.modules[name], "__file__", None)
    else:
        found = name.isidentifier() and getattr(importlib.util.find_spec(name), "origin", None)
    return bool(found) and os.path.isfile(str(found)) and filecmp.cmp(str(found), file, False)


def _execute(name: str, file: str) -> Any:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def find_function(job: Job[CaseFunction]) -> Any:
    # A copy, since snippets from bug reports write next to themselves.
    root = os.path.join(job.scratch, "case")
    job.inputs["case"] = shutil.copytree(job.inputs["case"], root, copy_function=shutil.copyfile)
    file = os.path.join(root, job.args.file)
    # Last, or TensorFlow would import a case's `keras.py` and seem to fail on it.
    sys.path += [os.path.dirname(file), root]
    os.makedirs(os.path.join(root, job.args.folder), exist_ok=True)
    os.chdir(os.path.join(root, job.args.folder))
    if "downloads" in job.inputs:
        for name in os.listdir(job.inputs["downloads"]):
            os.symlink(os.path.join(job.inputs["downloads"], name), name)
    # Not the file's own name: a case called `keras.py` must not pass for Keras.
    module = _execute("tfmatrix_case", file)
    compat.keep_whole_tracebacks()  # again: the case may have imported Keras
    return getattr(module, job.args.function)
