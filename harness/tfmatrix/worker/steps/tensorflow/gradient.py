"""`gradient`: differentiate the sum of the loaded signature's float outputs by its inputs."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ... import calling, compare, literals, signatures
from ...calls import Rule, read_rules
from ...job import Job
from ...messages import Calling, Signature, WrittenCall


def run(job: Job[Calling]) -> None:
    found = signatures.read(job.inputs["model"], job.args.tags)
    specs = signatures.pick(found, job.args.signature).inputs
    written = [WrittenCall(call.inputs, call.gradients) for call in job.args.calls]
    built = literals.build_calls(written, Signature(specs, specs))
    calls = [call for call in built if call.outputs]
    bits = min(rule.bits for rule in read_rules(job.inputs["calls"]).values())
    stated = sorted({key for call in calls for key in call.outputs})
    rules = {k: Rule(job.args.tolerance, shape=specs[k].shape, bits=bits) for k in stated}
    model = calling.load(job, "load")
    function = calling.signature_of(model, job)

    def differentiate(**inputs: Any) -> dict[str, Any]:
        watched = {k: v for k, v in inputs.items() if tf.is_tensor(v) and v.dtype.is_floating}
        with tf.GradientTape() as tape:
            tape.watch(watched)
            outputs = [y for y in function(**inputs).values() if y.dtype.is_floating]
        gradients = tape.gradient(outputs, watched)
        found = (key for key in stated if gradients.get(key) is not None)
        return {key: tf.convert_to_tensor(gradients[key]) for key in found}

    answers = calling.answers(job, calling.as_caller(job, differentiate), calls)
    compare.check_answers(job, calls, answers, rules)
