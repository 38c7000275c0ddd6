"""`iree`, on toolchains whose importer is a script over the reader's own MLIR calls."""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

from .. import calling, mlir
from ..job import Broken, Job


def import_model(job: Job) -> None:
    from tensorflow.python import pywrap_mlir

    calling.set_up(job)
    sys.path.insert(0, job.inputs["importer"])
    script = importlib.import_module("iree.tools.tf.scripts.iree_import_tf.__main__")

    # Lowering drops the names of inputs and outputs, and their order differs from one conversion
    # to the next. So read them from the very text that the script goes on to lower.
    lower = pywrap_mlir.experimental_run_pass_pipeline
    seen = []

    def watch(text: str, *args: Any, **kwargs: Any) -> Any:
        seen.append(mlir.exported_functions(text))
        return lower(text, *args, **kwargs)

    pywrap_mlir.experimental_run_pass_pipeline = watch
    sys.argv = ["iree-import-tf", *mlir.importer_arguments(job)]
    os.mkdir(os.path.join(job.output, "mlir"))
    job.phase("import")
    script.main()
    if not seen:
        raise Broken("the importer lowered the model in a way that we cannot follow")
    job.data["interface"] = mlir.entry_point(seen[0], job)
