"""Build a described model on Keras 3: make its layers, and replay its calls."""

from __future__ import annotations

import re
import traceback
from typing import Any, Callable, Mapping, NamedTuple, Sequence

import keras
from keras import tree

from ..tensorflow.layers import mask_of, with_mask
from . import layer_rules, masks, op_rules
from .drafts import Draft
from .messages import Change, Description, Graph, Layer, Node
from .names import Names
from .objects import Maker, plain_policy
from .values import Blocked, array_at, decoded, is_symbolic, why

_OP_LAYERS = ("TFOpLambda", "SlicingOpLambda", "TensorFlowOpLayer")
_OF_APPLICATIONS = {rule.kinds for rule in layer_rules.APPLICATIONS}


class _Reported(Exception):
    """Something that this needs is among the blockers already."""


class Made(NamedTuple):
    """A layer of Keras 3, and how to call it."""

    layer: Any
    call: Callable[..., Any] | None = None


class Assembler:
    """Goes on after a layer that cannot be migrated, so that all of those are named at once."""

    def __init__(self, description: Description, arrays: Mapping[str, Any], maker: Maker) -> None:
        self._description, self._arrays, self._maker = description, arrays, maker
        self._records = description.layers
        #: By their places in the description. None stands for a blocker.
        self.made: dict[int, Made | None] = {}
        self.changes: dict[Change, None] = {}
        self.blockers: dict[Change, None] = {}
        self.names = Names(description, self._note)
        #: How many layers and ops have been added for masks, and for anything else.
        self._mask_fixes = self._additions = 0

    def model(self) -> Any:
        """None if something blocks it."""
        for place, record in enumerate(self._records):
            if not record.graph or record.graph.inputs:
                self._attempt(record, lambda place=place: self._layer(place))
        root, call = self.made.get(len(self._records) - 1), self._description.call
        if self.blockers or root is None or self._records[-1].graph:
            if not self.blockers and root is None:
                self.blockers[Change(self._records[-1].name, "it does not know its inputs")] = None
            return None if self.blockers or root is None else root.layer
        return self._attempt(self._records[-1], lambda: self._subclassed(root.layer, call))

    def _note(self, layer: str, rule: str, words: str) -> None:
        self.changes[Change(layer, words, rule)] = None

    def _attempt(self, record: Layer, work: Callable[..., Any]) -> Any:
        try:
            return work()
        except _Reported:
            return None
        except Exception as error:
            traceback.print_exc()
            self.blockers[Change(record.name, f"{record.kind}: {why(error)}")] = None
            return None

    def _layer(self, place: int, like: Any = None) -> Made:
        """`like` is the input of a Sequential that does not know its own."""
        if place not in self.made:
            record, self.made[place] = self._records[place], None
            if record.fault:
                raise Blocked(record.fault)
            self.made[place] = (
                Made(self._model(record, like)) if record.graph else self._leaf(record)
            )
        made = self.made[place]
        if made is None:
            raise _Reported
        return made

    def _leaf(self, record: Layer) -> Made:
        config, ported = decoded(record.config, self._arrays), self._maker.ported.get(record.kind)
        if record.kind in _OP_LAYERS:
            name = op_rules.name_of(config)
            self._note(record.name, f"op_{name}", "its op is written with keras.ops")
            return Made(None, lambda _, *args, **options: op_rules.apply(config, [*args], options))
        if record.module:
            described = {"module": record.module, "class_name": record.kind, "config": config}
            return Made(keras.saving.deserialize_keras_object(described))
        config["name"] = self.names.of(record.name)
        if record.is_custom and ported:
            config.pop("batch_input_shape", None)
            self._note(record.name, "ported", f"its weights go into your class {record.kind}")
            return Made(ported.from_config(plain_policy(config)))
        if record.is_custom and record.kind not in _OF_APPLICATIONS:
            raise Blocked("its class is custom. Port it to Keras 3, and name that with --import")
        shapes = [array_at(self._arrays, weight.array).shape for weight in record.weights]
        inner = [self._records[place].config for place in tree.flatten(dict(record.children))]
        draft = Draft(record.kind, config, shapes, inner)
        self._maker.edit(draft, layer_rules.RULES)
        for key, places in record.children.items():
            children = tree.map_structure(lambda place: self._child(record, place), places)
            draft.config["layer" if key == "forward_layer" else key] = children
        layer = self._maker.make(draft, "layers")
        for rule, words in draft.changes:
            self._note(record.name, rule, words)
        return Made(layer, draft.call)

    def _child(self, wrapper: Layer, place: int) -> Any:
        made = self._layer(place)
        if made.call and wrapper.kind != "Bidirectional":
            raise Blocked(
                f"it wraps {self._records[place].name}, which is not one layer in Keras 3"
            )
        return made.layer

    def _inputs(self, graph: Graph, like: Any = None) -> dict[int, Any]:
        if not graph.inputs:
            if like is None:
                raise Blocked("it does not know its inputs")
            return {graph.takes.value: keras.Input(like.shape[1:], dtype=like.dtype)}
        for one in (one for one in graph.inputs if not one.is_dense):
            raise Blocked(f"its input {one.name} is sparse or ragged")
        return {
            one.tensor: keras.Input(
                batch_shape=one.shape, dtype=one.dtype, name=self.names.of(one.name)
            )
            for one in graph.inputs
        }

    def _model(self, record: Layer, like: Any) -> Any:
        graph, name = record.graph, self.names.of(record.name)
        assert graph is not None
        tensors, before = self._inputs(graph, like), self._additions
        inputs = decoded(graph.takes, self._arrays, tensors.__getitem__)
        outputs = self._replay(graph, tensors, {})
        if graph.is_sequential and self._additions == before:
            layers = [self._layer(node.layer).layer for node in graph.nodes]
            model = keras.Sequential([inputs, *layers], name=name)
        else:
            self.names.name_ops(tree.flatten(outputs))
            self._keep_output_names(graph, tree.flatten(outputs))
            model = keras.Model(inputs, outputs, name=name)
            if graph.is_sequential:
                words = "it is a functional model, since its layers no longer form one chain"
                self._note(record.name, "sequential", words)
        if record.kind == "Lambda":
            self._note(record.name, "lambda", "its function is now a model of the ops that it runs")
        if not record.config.get("trainable", True):
            model.trainable = False
        return model

    def _subclassed(self, model: Any, call: Graph | None) -> Any:
        """A file says only the shape of a subclassed model's input, so others get a wrapper."""
        if call is None:
            raise Blocked("it does not know its inputs")
        inputs = decoded(call.takes, self._arrays, self._inputs(call).__getitem__)
        outputs = model(inputs)
        if is_symbolic(inputs) and inputs.dtype == "float32":
            return model
        words = "it lies inside a functional model, which records its inputs"
        self._note(self._records[-1].name, "subclassed", words)
        return keras.Model(inputs, outputs, name=self.names.fresh(f"{model.name}_model"))

    def _replay(self, graph: Graph, tensors: dict[int, Any], inherited: dict[str, Any]) -> Any:
        def known(number: int) -> Any:
            if number not in tensors:
                raise _Reported
            return tensors[number]

        def step(node: Node) -> None:
            args, options = decoded([node.args, node.kwargs], self._arrays, known)
            outputs = self._call(node.layer, args, {**inherited, **options})
            if len(outputs) != len(node.outputs):
                raise Blocked(f"it has {len(outputs)} outputs, but had {len(node.outputs)}")
            tensors.update(zip(node.outputs, outputs))

        for node in graph.nodes:
            self._attempt(self._records[node.layer], lambda node=node: step(node))
        outputs = decoded(graph.gives, self._arrays, known)
        if not all(map(is_symbolic, tree.flatten(outputs))):
            raise Blocked("one of its outputs is only a shape or a constant")
        return outputs

    def _call(self, place: int, args: list[Any], options: dict[str, Any]) -> list[Any]:
        record = self._records[place]
        made = self._layer(place, args[0] if args else None)
        if not isinstance(made.layer, keras.Layer):
            options.pop("training", None)
            outputs = _called(made, args, options)
            self.names.keep(outputs, record.name)
            return outputs
        if not any(map(is_symbolic, tree.flatten([args, options]))):
            raise Blocked("it is called on a constant, so Keras 3 would leave it out of the model")
        if record.graph:
            return self._call_model(record, made.layer, args, options)
        return self._call_layer(record, made, args, options)

    def _call_layer(
        self, record: Layer, made: Made, args: list[Any], options: dict[str, Any]
    ) -> list[Any]:
        source, kind = self._description.keras, "" if record.is_custom else record.kind
        if re.fullmatch(layer_rules.RECURRENT, kind) and isinstance(args[0], (list, tuple)):
            (first, *states), args = args[0], args[1:]
            args, options = [first, *args], {**options, "initial_state": states or None}
        if options.get("initial_state") is not None and options.get("mask") is None:
            options["mask"] = mask_of(args[0])  # Keras 3 finds it only on a lone argument
        options = {key: value for key, value in options.items() if value is not None}
        first, fed = args[0] if args else next(iter(options.values())), args
        if source == 2 and kind in masks.MERGES and _any_mask(args):
            fed = tree.map_structure(masks.without, args)
            self._fixed(
                record, "merge", "it gets no masks, since in Keras 3 they change its result"
            )
        outputs = _called(made, fed, options)
        self._additions += made.call is not None
        wanted = masks.wanted(record, made.layer, first, options.get("mask"), outputs, source)
        return [self._settled(record, *pair) for pair in zip(outputs, wanted)]

    def _settled(self, record: Layer, output: Any, mask: Any) -> Any:
        if mask_of(output) is mask:
            return output
        if mask is None:
            self._fixed(record, "mask_ends", "its mask is dropped, as it was before")
            return masks.without(output)
        self._fixed(record, "mask_goes_on", "a model after it hands its mask on, as it did itself")
        name = f"{self.names.of(record.name)}_mask"
        return with_mask(masks.attached(output, mask, lambda: self.names.fresh(name)), mask)

    def _fixed(self, record: Layer, rule: str, words: str) -> None:
        self._mask_fixes += 1
        self._additions += 1
        self._note(record.name, rule, words)

    def _call_model(
        self, record: Layer, model: Any, args: list[Any], options: dict[str, Any]
    ) -> list[Any]:
        """Keras 3 shows no masks of a nested model until it runs, so its graph is replayed too."""
        graph = record.graph
        assert graph is not None
        options = {key: value for key, value in options.items() if value is not None}
        given = tree.flatten(args[0])
        for tensor, mask in zip(given, tree.flatten(options.pop("mask", None))):
            if mask is not None and mask_of(tensor) is None:
                with_mask(tensor, mask)
        if record.kind == "Lambda":
            outputs = tree.flatten(model(*args))
            return [self._settled(record, one, mask_of(one)) for one in outputs]
        makes_masks = any(
            getattr(layer, "mask_zero", False) or isinstance(layer, keras.layers.Masking)
            for layer in model._flatten_layers()
        )
        if not (makes_masks or _any_mask(given)):
            return list(tree.flatten(model(*args, **options)))
        numbers = tree.flatten(decoded(graph.takes, self._arrays))
        fixes, additions = self._mask_fixes, self._additions
        inlined = list(tree.flatten(self._replay(graph, dict(zip(numbers, given)), options)))
        if self._mask_fixes > fixes and _any_mask(given):
            words = "its layers lie in the model around it, where their masks can be handed on"
            self._note(record.name, "inlined", words)
            return inlined
        self._mask_fixes, self._additions = fixes, additions
        outputs = tree.flatten(model(*args, **options))
        return [with_mask(one, mask_of(same)) for one, same in zip(outputs, inlined)]

    def _keep_output_names(self, graph: Graph, outputs: Sequence[Any]) -> None:
        """Targets and losses go by the outputs' names, so what was added takes its layer's name."""
        makers = {number: node.layer for node in graph.nodes for number in node.outputs}
        places = [makers.get(number) for number in tree.flatten(decoded(graph.gives, self._arrays))]
        for place, output in zip(places, outputs) if len(outputs) > 1 else ():
            last, made = output._keras_history[0], self.made.get(-1 if place is None else place)
            if place is None or not made or not made.layer or places.count(place) > 1:
                continue
            if last is not made.layer and not self._records[place].graph:
                last.name, made.layer.name = (
                    made.layer.name,
                    self.names.fresh(f"{made.layer.name}_core"),
                )
                words = f"it is called {made.layer.name}, so that the output keeps its name"
                self._note(self._records[place].name, "output_name", words)


def _called(made: Made, args: list[Any], options: dict[str, Any]) -> list[Any]:
    if made.call is None:
        return list(tree.flatten(made.layer(*args, **options)))
    outputs = made.call(made.layer, *args, **options)
    return list(outputs) if isinstance(outputs, list) else [outputs]


def _any_mask(tensors: Any) -> bool:
    return any(mask_of(one) is not None for one in tree.flatten(tensors))
