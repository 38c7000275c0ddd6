"""The job that builds a described model on Keras 3, and saves it."""

from __future__ import annotations

import os
import traceback
from typing import Any

import keras
import numpy as np

from ..job import Job
from ..messages import loads
from ..tensorflow import calling, custom_objects
from .assembling import Assembler
from .compiling import compile_
from .messages import ARRAYS, DESCRIPTION, MIGRATED, Change, Description, Rewritten
from .objects import Maker
from .values import why
from .weights import Weights


def run(job: Job[None]) -> Rewritten:
    calling.set_up(job)
    folder = job.inputs["description"]
    with open(os.path.join(folder, DESCRIPTION)) as file:
        description: Description = loads(file.read())
    registered = {one.__name__: one for one in keras.saving.get_custom_objects().values()}
    ported = {**registered, **custom_objects.imported(job)}
    ported = {k: v for k, v in ported.items() if not str(v.__module__).startswith("keras.")}
    with keras.saving.custom_object_scope(ported):
        return _write(job, description, np.load(os.path.join(folder, ARRAYS)), ported)


def _write(job: Job[None], description: Description, arrays: Any, ported: Any) -> Rewritten:
    maker, records, lost = Maker(description.keras, ported), description.layers, [*description.lost]
    assembler, weights = Assembler(description, arrays, maker), Weights(records, arrays)
    model = assembler.model()
    changes, blockers = list(assembler.changes), list(assembler.blockers)
    if model is None:
        return Rewritten(changes, blockers, lost)
    wrapped = {place for one in records for place in keras.tree.flatten(dict(one.children))}
    for place, made in assembler.made.items():
        record = records[place]
        if made and isinstance(made.layer, keras.Layer) and not (record.graph or place in wrapped):
            try:
                weights.fill(record, made.layer)
            except Exception as error:
                traceback.print_exc()
                blockers.append(Change(record.name, f"{record.kind}: {why(error)}"))
    name = records[-1].name
    if description.compiled and not blockers:
        try:
            names = assembler.names.changed
            found = compile_(model, description.compiled, arrays, weights.variables, maker, names)
            changes += [Change(name, words, rule) for rule, words in dict.fromkeys(found)]
        except Exception as error:
            traceback.print_exc()
            lost.append(Change(name, f"its optimizer, loss and metrics are left out: {why(error)}"))
    if not blockers:
        try:
            model.save(os.path.join(job.product("model"), MIGRATED))
        except (TypeError, ValueError, NotImplementedError) as error:
            traceback.print_exc()
            blockers.append(Change(name, f"Keras 3 cannot save it: {why(error)}"))
    return Rewritten(changes, blockers, lost)
