"""`gradient`: differentiate the sum of the loaded signature's float outputs by its inputs."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ..data.calls import Caller, read_rules
from ..job import Job
from ..messages import Reading
from ..tensorflow import calling


def load(job: Job[Reading]) -> Caller:
    stated = sorted(read_rules(job.inputs["calls"]))
    model = calling.load(job, "load")

    def differentiate(function: Any, inputs: dict[str, Any]) -> dict[str, Any]:
        watched = {k: v for k, v in inputs.items() if tf.is_tensor(v) and v.dtype.is_floating}
        with tf.GradientTape() as tape:
            tape.watch(watched)
            outputs = [y for y in function(**inputs).values() if y.dtype.is_floating]
        gradients = tape.gradient(outputs, watched)
        found = (key for key in stated if gradients.get(key) is not None)
        return {key: tf.convert_to_tensor(gradients[key]) for key in found}

    return calling.caller_of(model, job, lambda one: lambda **inputs: differentiate(one, inputs))
