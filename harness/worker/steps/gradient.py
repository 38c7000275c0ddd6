"""`gradient`: differentiate the sum of the loaded signature's float outputs by its inputs."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from .. import calling, compare, literals, signatures
from ..job import Job
from ..tensors import Call


def run(job: Job) -> None:
    found = signatures.read(job.inputs["model"], job.args["tags"])
    specs = signatures.pick(found, job.args["signature"])["inputs"]
    written = [{"inputs": c["inputs"], "outputs": c.get("gradients")} for c in job.args["calls"]]
    built = literals.build_calls(written, {"inputs": specs, "outputs": specs})
    calls: list[Call] = [call for call in built if call.reference]
    model = calling.load(job, "load")
    function = calling.signature_of(model, job)

    def differentiate(**inputs: Any) -> dict[str, Any]:
        watched = {k: v for k, v in inputs.items() if tf.is_tensor(v) and v.dtype.is_floating}
        with tf.GradientTape() as tape:
            tape.watch(watched)
            outputs = [y for y in function(**inputs).values() if y.dtype.is_floating]
        gradients = tape.gradient(outputs, watched)
        return {key: tf.convert_to_tensor(g) for key, g in gradients.items() if g is not None}

    job.phase("call")
    compare.check_answers(job, calls, calling.call_all(job, differentiate, calls))
