"""`iree`, on toolchains whose importer is a script over the reader's own MLIR calls."""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any, Callable

from .. import calling, mlir
from ..job import Broken, Job


class _Caught(BaseException):
    pass


def import_model(job: Job) -> None:
    # Lowering drops the names of inputs and outputs, and their order differs from one conversion
    # to the next. So read them from the very text that the script goes on to lower.
    seen = []
    _run_script(job, lambda text, pipeline: seen.append(mlir.exported_functions(text)))
    if not seen:
        raise Broken("the importer lowered the model in a way that we cannot follow")
    job.data["interface"] = mlir.entry_point(seen[0], job)


def import_text(job: Job) -> None:
    """The text route: TensorFlow's own MLIR calls, with no script and no bytecode in between."""
    import tensorflow as tf

    calling.set_up(job)
    api, folder = tf.mlir.experimental, job.inputs["model"]
    names = ",".join(job.args["exported_names"])
    os.mkdir(os.path.join(job.output, "mlir"))
    job.phase("import")
    if job.args["import_type"] == "savedmodel_v2":
        text = api.convert_saved_model(folder, names)
    else:
        tags = ",".join(job.args["tags"] or ["serve"])
        text = api.convert_saved_model_v1(folder, names, tags, False, True, True)
    functions = mlir.exported_functions(text)
    text = api.run_pass_pipeline(text, mlir.TEXT_PIPELINE)
    with open(mlir.module_path(job.output, "mlir"), "w") as file:
        file.write(text)
    job.data["interface"] = mlir.entry_point(functions, job)


def reproducer(job: Job) -> None:
    """For a bug report: what the script would lower, without its large constants."""

    def keep(text: str, pipeline: str) -> None:
        with open(mlir.module_path(job.output, "mlir"), "w") as file:
            file.write(mlir.elide(text))
        job.data["pipeline"] = pipeline
        raise _Caught

    try:
        _run_script(job, keep)
    except _Caught:
        return
    raise Broken("the importer lowered the model in a way that we cannot follow")


def lower(job: Job) -> None:
    """Replay a reproducer."""
    import tensorflow as tf

    calling.set_up(job)
    with open(mlir.module_path(job.inputs["mlir"])) as file:
        text = file.read()
    job.phase("import")
    tf.mlir.experimental.run_pass_pipeline(text, job.args["pipeline"], False)


def _run_script(job: Job, before_lowering: Callable[[str, str], None]) -> None:
    from tensorflow.python import pywrap_mlir

    calling.set_up(job)
    sys.path.insert(0, job.inputs["importer"])
    script = importlib.import_module("iree.tools.tf.scripts.iree_import_tf.__main__")
    run_pipeline = pywrap_mlir.experimental_run_pass_pipeline

    def watch(text: str, pipeline: str, *args: Any, **kwargs: Any) -> Any:
        before_lowering(text, pipeline)
        return run_pipeline(text, pipeline, *args, **kwargs)

    pywrap_mlir.experimental_run_pass_pipeline = watch
    sys.argv = ["iree-import-tf", *mlir.importer_arguments(job)]
    os.mkdir(os.path.join(job.output, "mlir"))
    job.phase("import")
    script.main()
