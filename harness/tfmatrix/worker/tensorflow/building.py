"""Have the user's function make a model, and restore a file of weights into it."""

from __future__ import annotations

import contextlib
import json
import re
from collections import Counter
from typing import Any, Callable, NamedTuple

import numpy as np
import tensorflow as tf

from ..formats import keras_config
from ..job import Broken, Job, Mismatch
from ..messages import TensorSpec
from . import case_code

#: Each generation of Keras makes up other names for the inputs that the user leaves unnamed.
_UNNAMED = re.compile(r"(input|input_layer|keras_tensor)(_\d+)?|.*_input")
#: A checkpoint's root has such children if it is a Keras model itself.
_OF_A_MODEL = re.compile(r"layer(_with_weights)?-\d+|_operations|_layers|_functional")
_NAMED_IN_A_MESSAGE = 3


class Made(NamedTuple):
    """A model as the user's function has made it."""

    model: Any
    ends: keras_config.Ends
    #: Its inputs, in the structure in which it takes them.
    structure: Any
    #: The `tf.train.Checkpoint` through which the user's code restores it, if it says.
    checkpoint: Any
    optimizer: Any


def builder(job: Job[Any]) -> Callable[[], Any]:
    file, _, name = job.model.build.rpartition(":")
    function: Callable[[], Any] = getattr(case_code.import_file(job, file), name)
    return function


def make(job: Job[Any]) -> Made:
    with case_code.blaming_removed_api():
        returned = builder(job)()
    first, example = returned if _is_a_pair(returned) else (returned, None)
    checkpoint = first if isinstance(first, tf.train.Checkpoint) else None
    parts = [first] if checkpoint is None else [*vars(checkpoint).values()]
    models = {id(part): part for part in parts if callable(part) and hasattr(part, "variables")}
    if len(models) != 1:
        what = "one model" if checkpoint else "a model, or a model and an example of its inputs"
        raise Broken(f"it must return {what}, but it returns {type(first).__name__}")
    (model,) = models.values()
    optimizers = (part for part in parts if hasattr(part, "apply_gradients"))
    optimizer = next(optimizers, getattr(model, "optimizer", None))
    if example is not None:
        structure = _as_tensors(example)
        model(structure)  # a subclassed model makes its weights in its first call
    elif _inputs_of(model):
        structure = (
            model.input
            if len(model.inputs) > 1 or isinstance(input_of(model), dict)
            else model.inputs[0]
        )
    else:
        raise Broken("the model does not know its inputs, so return (model, example_batch)")
    return Made(
        model, _ends(model, structure, example is not None), structure, checkpoint, optimizer
    )


def input_of(model: Any) -> Any:
    """A model's symbolic inputs, in their structure. Some releases raise for a Sequential."""
    try:
        return model.input
    except (AttributeError, ValueError):
        return None


def is_keras(model: Any) -> bool:
    return hasattr(model, "load_weights")


def restore(made: Made, path: str) -> None:
    """Restore as leniently as `expect_partial`, and then see for ourselves what was restored."""
    weights = [one for one in weights_of(made.model) if np.size(one.numpy())]
    for weight in weights:
        weight.assign(np.full(weight.shape, np.nan, weight.numpy().dtype))
    checkpoint = made.checkpoint or (tf.io.gfile.exists(f"{path}.index") and _root(made, path))
    status = checkpoint.restore(path) if checkpoint else made.model.load_weights(path)
    if hasattr(status, "expect_partial"):
        status.expect_partial()
    left = [name_of(one) for one in weights if np.isnan(one.numpy().astype("float32")).all()]
    if left:
        some = ", ".join(left[:_NAMED_IN_A_MESSAGE]) + ", ..." * (len(left) > _NAMED_IN_A_MESSAGE)
        raise Mismatch(
            f"the restore leaves {len(left)} of {len(weights)} weights untouched: {some}"
        )


def weights_of(model: Any) -> list[Any]:
    """The float variables of a model, without those that its metrics count in."""
    counting = {id(one) for metric in getattr(model, "metrics", ()) for one in metric.variables}
    every = model.weights if hasattr(model, "weights") and is_keras(model) else model.variables
    own = {id(one): one for one in every if id(one) not in counting and hasattr(one, "assign")}
    return [one for one in own.values() if tf.as_dtype(one.dtype).is_floating]


def name_of(weight: Any) -> str:
    return str(getattr(weight, "path", None) or weight.name).partition(":")[0]


def _root(made: Made, path: str) -> Any:
    """A `Checkpoint` with the layout of the file's, or None if `save_weights` wrote the file."""
    shapes = tf.train.load_checkpoint(path).get_variable_to_shape_map()
    sizes: Counter[str] = Counter()
    for key in (key for key in shapes if "/.ATTRIBUTES/" in key and ".OPTIMIZER_SLOT" not in key):
        sizes[key.partition("/")[0]] += int(np.prod(shapes[key]))
    counts_steps = re.compile(r"([^/]+)/(iter|_iterations)/\.ATTRIBUTES/.*")
    optimizers = [found.group(1) for found in map(counts_steps.fullmatch, sorted(shapes)) if found]
    children = [
        name for name, _ in sizes.most_common() if name not in (*optimizers, "save_counter")
    ]
    if not children or _OF_A_MODEL.fullmatch(children[0]) or hasattr(made.model, children[0]):
        by_keras = is_keras(made.model) and "save_counter" not in sizes
        return None if by_keras else tf.train.Checkpoint(made.model)
    parts = {optimizers[0]: made.optimizer} if optimizers and made.optimizer else {}
    return tf.train.Checkpoint(**{children[0]: made.model}, **parts)


def _inputs_of(model: Any) -> list[Any]:
    with contextlib.suppress(AttributeError, ValueError):
        return list(model.inputs or ())
    return []


def _is_a_pair(returned: Any) -> bool:
    return isinstance(returned, tuple) and len(returned) == 2


def _as_tensors(example: Any) -> Any:
    """numpy's floats are float64 by default, and those of a model float32."""

    def tensor(value: Any) -> Any:
        is_double = isinstance(value, np.ndarray) and value.dtype == "float64"
        return tf.convert_to_tensor(value.astype("float32") if is_double else value)

    return tf.nest.map_structure(tensor, example)


def _ends(model: Any, structure: Any, is_example: bool) -> keras_config.Ends:
    tensors = tf.nest.flatten(structure)
    names = [f"input_{i}" for i in range(len(tensors))]
    if isinstance(structure, dict) and len(structure) == len(tensors):
        names = sorted(structure)
    elif not is_example:
        own = (one.name.partition(":")[0] for one in tensors)
        names = [plain if _UNNAMED.fullmatch(name) else name for name, plain in zip(own, names)]
    inputs, limits = {}, {}
    for name, tensor in zip(names, tensors):
        dtype, shape = tf.as_dtype(tensor.dtype), list(tf.TensorShape(tensor.shape).as_list())
        inputs[name] = TensorSpec(dtype.name, [None, *shape[1:]] if is_example else shape)
        if is_example and dtype.is_integer and np.size(tensor):
            limits[name] = max(int(np.max(tensor)) + 1, 2)
    return keras_config.Ends(inputs, [], {**limits, **_id_limits(model, names)})


def _id_limits(model: Any, names: list[str]) -> dict[str, int]:
    try:
        described = keras_config.ends_of(json.loads(model.to_json()))
    except Exception:  # a custom layer need not be able to describe itself
        return {}
    pairs = zip(names, described.inputs) if described else ()
    return {
        name: described.id_limits[key]
        for name, key in pairs
        if described and key in described.id_limits
    }
