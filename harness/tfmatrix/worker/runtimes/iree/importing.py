"""`iree`, on toolchains whose importer is a script over the reader's own MLIR calls."""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any, Callable

import tensorflow as tf

from ...job import Broken, Job
from ...tensorflow import calling
from . import mlir
from .messages import Importing, Interface, Lowering


class _Caught(BaseException):
    pass


def import_model(job: Job[Importing]) -> Interface:
    # Lowering drops the names of inputs and outputs, and their order differs from one conversion
    # to the next. So read them from the very text that the script then lowers.
    seen = []
    _run_script(job, lambda text, pipeline: seen.append(mlir.exported_functions(text)))
    if not seen:
        raise Broken("the importer lowered the model in a way that we cannot follow")
    return mlir.entry_point(seen[0], job.args)


def import_text(job: Job[Importing]) -> Interface:
    """The text route: TensorFlow's own MLIR calls, with no script and no bytecode in between."""
    calling.set_up(job)
    api, folder = tf.mlir.experimental, job.inputs["model"]
    names = ",".join(job.args.exported_names)
    os.mkdir(os.path.join(job.output, "mlir"))
    job.phase("import")
    if job.args.import_type == "savedmodel_v2":
        text = api.convert_saved_model(folder, names)
    else:
        tags = ",".join(job.args.tags)
        text = api.convert_saved_model_v1(folder, names, tags, *job.args.v1_flags)
    functions = mlir.exported_functions(text)
    text = api.run_pass_pipeline(text, mlir.TEXT_PIPELINE)
    with open(mlir.module_path(job.output, "mlir"), "w") as file:
        file.write(text)
    return mlir.entry_point(functions, job.args)


def reproducer(job: Job[Importing]) -> Lowering:
    """For a bug report: what the script would lower, without its large constants."""

    def keep(text: str, pipeline: str) -> None:
        with open(mlir.module_path(job.output, "mlir"), "w") as file:
            file.write(mlir.elide(text))
        raise _Caught(pipeline)

    try:
        _run_script(job, keep)
    except _Caught as caught:
        return Lowering(pipeline=str(caught))
    raise Broken("the importer lowered the model in a way that we cannot follow")


def lower(job: Job[Lowering]) -> None:
    """Replay a reproducer."""
    calling.set_up(job)
    with open(mlir.module_path(job.inputs["mlir"])) as file:
        text = file.read()
    job.phase("import")
    tf.mlir.experimental.run_pass_pipeline(text, job.args.pipeline, False)


def _run_script(job: Job[Importing], before_lowering: Callable[[str, str], None]) -> None:
    from tensorflow.python import pywrap_mlir

    calling.set_up(job)
    sys.path.insert(0, job.inputs["importer"])
    script = importlib.import_module("iree.tools.tf.scripts.iree_import_tf.__main__")
    run_pipeline = pywrap_mlir.experimental_run_pass_pipeline

    def watch(text: str, pipeline: str, *args: Any, **kwargs: Any) -> Any:
        before_lowering(text, pipeline)
        return run_pipeline(text, pipeline, *args, **kwargs)

    pywrap_mlir.experimental_run_pass_pipeline = watch
    output = mlir.module_path(job.output, "mlir")
    sys.argv = ["iree-import-tf", *job.args.command_line(job.inputs["model"], output)]
    os.mkdir(os.path.join(job.output, "mlir"))
    job.phase("import")
    script.main()
