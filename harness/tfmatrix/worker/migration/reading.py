"""The job that loads a model on the Keras that it is meant for, and describes it.

It reads the live model and not its file, so one route serves every format.
"""

from __future__ import annotations

import contextlib
import os
import traceback
from typing import Any

import numpy as np
import tensorflow as tf

from ..job import Job
from ..messages import dumps
from ..runtimes import keras_load
from ..tensorflow import calling
from ..tensorflow.custom_objects import KERAS_PACKAGES
from ..tensorflow.layers import CHILDREN, is_a_model, own_variables, weight_name
from .messages import (
    ARRAYS,
    DESCRIPTION,
    Change,
    Compiled,
    Description,
    Graph,
    Input,
    Layer,
    Marked,
    Node,
    Weight,
)
from .values import Blocked, Encoder, why

_LOOKUPS = ("TextVectorization", "StringLookup", "IntegerLookup")
#: What `add_loss` and `add_metric` put into the graph of a model of Keras 2.
_SIDE_LAYERS = ("AddLoss", "AddMetric")
_COMPILE_KEYS = ("optimizer", "loss", "loss_weights", "metrics", "weighted_metrics")


def run(job: Job[None]) -> None:
    calling.set_up(job)
    open_, reader = keras_load.opener(job, with_ends=False), _Reader()
    job.phase("load")
    try:
        model = open_(True).model
    except Exception as error:
        traceback.print_exc()
        model = open_(False).model
        words = f"its optimizer and loss do not load on the baseline: {why(error)}"
        reader.lost.append(Change(model.name, words))
    job.phase("compare")
    reader.place_of(model)
    call, compiled = None if reader.layers[-1].graph else reader.call_of(model), None
    if getattr(model, "optimizer", None) is not None:
        try:
            compiled = reader.compiled(model)
        except Exception as error:
            traceback.print_exc()
            words = f"its optimizer and loss could not be read: {why(error)}"
            reader.lost.append(Change(model.name, words))
    generation = 3 if hasattr(tf.keras, "ops") else 2
    folder = job.product("description")
    with open(os.path.join(folder, DESCRIPTION), "w") as file:
        file.write(dumps(Description(generation, reader.layers, call, compiled, reader.lost)))
    np.savez(os.path.join(folder, ARRAYS), *reader.encode.arrays)


class _Reader:
    def __init__(self) -> None:
        self.layers: list[Layer] = []
        self.lost: list[Change] = []
        self.encode = Encoder()
        self._places: dict[int, tuple[int, Any]] = {}

    def place_of(self, layer: Any) -> int:
        if id(layer) not in self._places:
            kind = type(layer).__name__.rpartition(">")[2]
            record = Layer(kind, layer.name, {}, is_custom=not _is_built_in(layer))
            try:
                self._fill(record, layer)
            except Exception as error:
                traceback.print_exc()
                record.fault = why(error)
            self.layers.append(record)
            self._places[id(layer)] = len(self.layers) - 1, layer
        return self._places[id(layer)][0]

    def _fill(self, record: Layer, layer: Any) -> None:
        if not isinstance(layer, tf.keras.layers.Layer):
            record.module, record.config = type(layer).__module__, self.encode(layer.get_config())
            return
        record.passes_masks = bool(layer.supports_masking)
        if record.kind == "Lambda" and not record.is_custom:
            record.graph = self._graph(_traced(layer))
        elif is_a_model(layer) and (not record.is_custom or _has_only_a_graph(layer)):
            record.config, record.graph = {"trainable": layer.trainable}, self._graph(layer)
        else:
            self._fill_leaf(record, layer)

    def _fill_leaf(self, record: Layer, layer: Any) -> None:
        kind = "" if record.is_custom else record.kind
        wrapped = {key: getattr(layer, key) for key in CHILDREN.get(kind, ())}
        record.children = {
            key: [*map(self.place_of, one)] if isinstance(one, list) else self.place_of(one)
            for key, one in wrapped.items()
        }
        config: dict[str, Any] = {"name": layer.name, "trainable": layer.trainable}
        with contextlib.suppress(*[NotImplementedError] * record.is_custom):
            config.update(layer.get_config())
        for key in (*wrapped, "layer") if wrapped else ():
            config.pop(key, None)
        variables = own_variables(layer, wrapped.values())
        if kind in _LOOKUPS:
            config.update(_vocabulary(getattr(layer, "_lookup_layer", layer)))
        elif kind == "Discretization":
            config.update(bin_boundaries=layer.bin_boundaries, num_bins=None)
        else:
            record.weights = [Weight(weight_name(v), self.encode.variable(v)) for v in variables]
        record.config = self.encode(config)

    def _graph(self, model: Any) -> Graph:
        if isinstance(model, tf.keras.Sequential):
            return self._chain(model.layers, getattr(model, "inputs", None))
        takes = getattr(model, "_nested_inputs", None)
        is_keras_3 = takes is None
        gives = model._outputs_struct if is_keras_3 else model._nested_outputs
        needed, nodes = set(map(id, model.outputs)), []
        for node in (one for _, some in sorted(model._nodes_by_depth.items()) for one in some):
            layer = node.operation if is_keras_3 else node.layer
            outputs = tf.nest.flatten(node.outputs)
            if type(layer).__name__ in _SIDE_LAYERS:
                words = "Keras 3 cannot add a loss or a metric to a graph; add it in a layer's call"
                self.lost.append(Change(layer.name, words))
            elif not node.is_input and needed.intersection(map(id, outputs)):
                call = node.arguments if is_keras_3 else None
                given = (call.args, call.kwargs) if call else (node.call_args, node.call_kwargs)
                needed.update(map(id, tf.nest.flatten(given)))
                nodes.append((layer, given, outputs))
        encode = self.encode
        return Graph(
            [self._input(one) for one in model.inputs],
            encode(model._inputs_struct if is_keras_3 else takes),
            encode(gives),
            [
                Node(
                    self.place_of(layer), encode([*args]), encode(kwargs), [*map(encode.tensor, o)]
                )
                for layer, (args, kwargs), o in reversed(nodes)
            ],
        )

    def _chain(self, layers: Any, inputs: Any) -> Graph:
        if len(inputs or ()) > 1:
            raise Blocked("it is a Sequential with several inputs")
        tensors = [Marked("tensor", self.encode.tensor(inputs[0] if inputs else object()))]
        tensors += [Marked("tensor", self.encode.tensor(object())) for _ in layers]
        nodes = [
            Node(self.place_of(layer), [before], {}, [after.value])
            for layer, before, after in zip(layers, tensors, tensors[1:])
        ]
        return Graph([*map(self._input, inputs or ())], tensors[0], tensors[-1], nodes, True)

    def _input(self, tensor: Any) -> Input:
        layer = tensor._keras_history[0]
        is_dense = not (getattr(layer, "sparse", False) or getattr(layer, "ragged", False))
        shape, dtype = list(tensor.shape), tf.as_dtype(tensor.dtype).name
        return Input(self.encode.tensor(tensor), layer.name, shape, dtype, is_dense)

    def call_of(self, model: Any) -> Graph | None:
        """A subclassed model has no graph, but knows what it was first called with."""
        specs = getattr(model, "_saved_model_inputs_spec", None)
        shapes = list((getattr(model, "_build_shapes_dict", None) or {}).values())
        if specs is None and not (shapes and isinstance(shapes[0], (list, tuple))):
            return None
        takes = tf.nest.map_structure(
            lambda one: _input_like(one, getattr(one, "name", None)),
            tf.TensorSpec([None, *shapes[0][1:]]) if specs is None else specs,
        )
        inputs = [self._input(one) for one in tf.nest.flatten(takes)]
        return Graph(inputs, self.encode(takes), None, [])

    def compiled(self, model: Any) -> Compiled:
        if hasattr(model, "_get_compile_args"):
            given = model._get_compile_args()
            arguments = {key: given[key] for key in _COMPILE_KEYS}
            arguments["jit_compile"] = bool(getattr(model, "_jit_compile", False))
            steps = getattr(model, "_steps_per_execution", None)
            arguments["steps_per_execution"] = 1 if steps is None else int(steps.numpy())
        else:
            arguments = dict(model._compile_config.config)
        outer = model.optimizer
        optimizer = arguments["optimizer"] = getattr(outer, "inner_optimizer", outer)
        weights, is_legacy = model.trainable_variables, hasattr(optimizer, "get_slot_names")
        counters = {"iterations": optimizer.iterations}
        # A SavedModel fills the slots only once they are made.
        if is_legacy:
            optimizer._create_all_weights(weights)
            names = optimizer.get_slot_names()
            slots = {name: [optimizer.get_slot(one, name) for one in weights] for name in names}
        else:
            optimizer.build(weights)
            slots = _slots(optimizer, weights)
        for key in ("_u_product", "_m_cache"):
            if getattr(optimizer, key, None) is not None:
                counters["_u_product"] = getattr(optimizer, key)
        if outer is not optimizer:
            counters.update(_loss_scale(outer))
        variable = self.encode.variable
        return Compiled(
            self.encode(arguments),
            is_legacy,
            {key: self.encode.array(one) for key, one in counters.items()},
            {
                name: [[variable(w), variable(s)] for w, s in zip(weights, own) if s is not None]
                for name, own in slots.items()
            },
        )


def _is_built_in(layer: Any) -> bool:
    is_revived = any(base.__name__.startswith("Revived") for base in type(layer).__mro__)
    module = type(layer).__module__
    return (
        module.split(".")[0] in KERAS_PACKAGES and not is_revived and "applications" not in module
    )


def _has_only_a_graph(model: Any) -> bool:
    """Whether a subclass computes as a plain model does, and trains so too."""
    own = (
        base for base in type(model).__mro__ if base.__module__.split(".")[0] not in KERAS_PACKAGES
    )
    overrides = any({"call", "train_step", "compute_loss"} & {*vars(base)} for base in own)
    return bool(getattr(model, "_is_graph_network", False)) and not overrides


def _input_like(tensor: Any, name: str | None = None) -> Any:
    dtype = tf.as_dtype(tensor.dtype).name
    return tf.keras.Input(batch_shape=list(tensor.shape), dtype=dtype, name=name)


def _traced(layer: Any) -> Any:
    """A Lambda's function, called on symbolic tensors, leaves a graph of its ops."""
    if layer.mask is not None:
        raise Blocked("it computes a mask with a function of its own")
    node = layer._inbound_nodes[0]
    given = node.arguments.args if hasattr(node, "arguments") else node.call_args
    inputs = tf.nest.map_structure(_input_like, given[0])
    try:
        return tf.keras.Model(inputs, layer.function(inputs, **layer.arguments))
    except Exception as error:
        raise Blocked(f"its function is not a plain chain of ops: {why(error)}") from None


def _vocabulary(lookup: Any) -> dict[str, Any]:
    tokens = lookup.get_vocabulary()
    is_weighted = lookup.output_mode == "tf_idf"
    weights = lookup.idf_weights.numpy()[: len(tokens)].tolist() if is_weighted else None
    return {"vocabulary": tokens, "idf_weights": weights}


def _slots(optimizer: Any, weights: Any) -> dict[str, list[Any]]:
    """Each kind of slot is a list with an item for each weight."""
    if hasattr(optimizer, "_get_variable_index"):
        places = [optimizer._get_variable_index(one) for one in weights]
    else:
        places = [optimizer._index_dict[optimizer._var_key(one)] for one in weights]
    return {
        key: [value[place] for place in places]
        for key, value in vars(optimizer).items()
        if isinstance(value, list) and len(value) == len(weights)
        if "variables" not in key.replace("variables_moving_average", "")
        if not key.startswith("_self_")
        if all(one is None or hasattr(one, "assign") for one in value)
    }


def _loss_scale(wrapper: Any) -> dict[str, Any]:
    is_keras_3 = hasattr(wrapper, "dynamic_scale")
    if not (is_keras_3 or wrapper.dynamic):
        return {"loss_scale_factor": wrapper.loss_scale}
    return {
        "dynamic_scale": wrapper.dynamic_scale if is_keras_3 else wrapper.loss_scale,
        "step_counter": wrapper.step_counter if is_keras_3 else wrapper.dynamic_counter,
        "dynamic_growth_steps": wrapper.dynamic_growth_steps,
    }
