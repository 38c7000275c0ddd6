"""For `explain`: find the first operator of a TFLite file that differs, and make a file of it.

The writer keeps every tensor of one call. The reader runs each operator alone, on those tensors.
"""

from __future__ import annotations

import copy
import os
import tempfile
from collections import Counter
from typing import Any, Mapping

import numpy as np

from ..data.calls import Call
from ..data.tensors import Tensor, from_numpy
from ..formats import MAIN_SIGNATURE, TFLITE, path_to_write, tflite_file
from ..job import Job, Unsupported
from ..messages import Reading
from ..runtimes.tflite import bundled, interpreting
from ..tensorflow import calling
from .making_up import Maker, holds_a_setting
from .messages import Contents, Isolating, Part, Parts, Recording, Subgraph
from .one_call import chosen_call, how_it_differs, write_call

_VALUES = "values.npz"
#: Rounding moves a quantized result by so many steps, and a float of quantized weights by so much.
_STEPS, _HYBRID_TOLERANCE = 2, 0.05
_CALL_OTHERS = ("IF", "WHILE", "CALL_ONCE")
#: By their numbers in the schema, the types whose constants can be made up.
_DTYPES = {0: "float32", 1: "float16", 2: "int32", 3: "uint8", 4: "int64", 7: "int16", 9: "int8"}


class _File:
    """A TFLite file as objects, and the subgraph of one of its signatures."""

    def __init__(self, job: Job[Any], signature: str) -> None:
        try:
            from tensorflow.lite.python import schema_py_generated as schema
        except ImportError:
            raise Unsupported("this release cannot take a TFLite file apart") from None
        self._schema, self.path = schema, calling.model_path(job)
        with open(self.path, "rb") as file:
            self._model = schema.ModelT.InitFromObj(schema.Model.GetRootAsModel(file.read(), 0))
        self.number = tflite_file.read(self.path).entry_points[signature].subgraph
        self.graph = self._model.subgraphs[self.number]

    def part(self, place: int, how: str = "") -> Part:
        operator = self.graph.operators[place]
        code = self._model.operatorCodes[operator.opcodeIndex]
        number = max(code.builtinCode, getattr(code, "deprecatedBuiltinCode", 0))
        names = {value: name for name, value in vars(self._schema.BuiltinOperator).items()}
        kind = code.customCode.decode() if code.customCode else names.get(number, f"op {number}")
        name = self.graph.tensors[operator.outputs[0]].name if len(operator.outputs) else b""
        return Part(str(place), kind, (name or b"").decode(errors="replace").split(";")[0], how)

    def data(self, tensor: Any) -> Any:
        data = self._model.buffers[tensor.buffer].data
        return data if data is not None and len(data) else None

    def fed(self, place: int) -> list[int]:
        """The tensors that an operator gets from other operators, or from the call."""
        inputs = dict.fromkeys(int(i) for i in self.graph.operators[place].inputs if i >= 0)
        tensors = self.graph.tensors
        return [i for i in inputs if self.data(tensors[i]) is None and not tensors[i].isVariable]

    def alone(self, place: int, shapes: Mapping[int, Any]) -> Any:
        """A model of one operator. One that calls other subgraphs keeps them all."""
        schema, operator = self._schema, copy.copy(self.graph.operators[place])
        sides = [
            list(map(int, () if side is None else side))
            for side in (operator.inputs, operator.outputs, operator.intermediates)
        ]
        kept = [index for index in dict.fromkeys(i for side in sides for i in side) if index >= 0]
        model, graph = schema.ModelT(), schema.SubGraphT()
        graph.tensors = [copy.copy(self.graph.tensors[index]) for index in kept]
        for new, (index, tensor) in enumerate(zip(kept, graph.tensors)):
            tensor.name, tensor.shapeSignature = f"t{new}", None
            tensor.shape = list(shapes[index]) if index in shapes else tensor.shape
        places = [[kept.index(i) if i >= 0 else i for i in side] for side in sides]
        operator.inputs, operator.outputs, operator.intermediates = places
        graph.inputs, graph.outputs = [kept.index(i) for i in self.fed(place)], places[1]
        graph.operators, model.version, model.subgraphs = [operator], self._model.version, [graph]
        if self.part(place).kind in _CALL_OTHERS:
            model.subgraphs += self._model.subgraphs[1:]
            model.operatorCodes, model.buffers = self._model.operatorCodes, self._model.buffers
            return model
        model.operatorCodes = [self._model.operatorCodes[operator.opcodeIndex]]
        model.buffers, operator.opcodeIndex = [schema.BufferT()], 0
        for tensor in graph.tensors:
            model.buffers.append(copy.copy(self._model.buffers[tensor.buffer]))
            tensor.buffer = len(model.buffers) - 1
        return model


def record(job: Job[Recording]) -> Parts:
    calling.set_up(job)
    call, file = chosen_call(job, job.args), _File(job, job.args.signature)
    operators = file.graph.operators
    computed = [int(index) for operator in operators for index in operator.outputs]
    job.inputs["model"] = tempfile.mkdtemp(dir=job.scratch)
    with open(path_to_write(job.inputs["model"], TFLITE), "wb") as copy_:
        copy_.write(tflite_file.with_more_outputs(file.path, {file.number: computed}))
    loaded = interpreting.Loaded(job, bundled.interpreter_class(job))
    job.phase("call")
    loaded(call)
    values = {index: loaded.tensor(file.number, index) for index in computed}
    values.update({i: call.arrays()[key] for key, i in loaded.entry_point(call).inputs.items()})
    plain = {str(i): one for i, one in values.items() if one.size and one.dtype.kind in "fiub"}
    np.savez(os.path.join(job.product("recorded"), _VALUES), **plain)
    return Parts([file.part(place) for place in range(len(operators))])


def locate(job: Job[Recording]) -> Parts:
    calling.set_up(job)
    file, kept = (
        _File(job, job.args.signature),
        np.load(os.path.join(job.inputs["recorded"], _VALUES)),
    )
    folder = tempfile.mkdtemp(dir=job.scratch)
    job.phase("call")
    for place, operator in enumerate(file.graph.operators):
        fed = file.fed(place)
        if not all(str(index) in kept for index in (*fed, *operator.outputs)):
            continue  # it works on a resource, a string or a list
        given = {index: kept[str(index)] for index in fed}
        model = file.alone(place, {index: array.shape for index, array in given.items()})
        try:
            found = _called(job, _written(model, folder), list(given.values()))[1]
        except (RuntimeError, ValueError) as error:
            return Parts([file.part(place, f"own file raises {type(error).__name__}")])
        is_quantized = any(_scales(tensor) for tensor in model.subgraphs[0].tensors)
        tolerance = max(job.args.tolerance, _HYBRID_TOLERANCE * is_quantized)
        for index, value in zip(operator.outputs, found.values()):
            steps = _STEPS * bool(_scales(file.graph.tensors[index]))
            how = how_it_differs(kept[str(index)], value.array, tolerance, steps)
            if how:
                return Parts([file.part(place, f"output {how}")])
    return Parts([])


def isolate(job: Job[Isolating]) -> Subgraph:
    calling.set_up(job)
    args, maker, place = job.args, Maker(), int(job.args.part.key)
    file = _File(job, args.recording.signature)
    kept = np.load(os.path.join(job.inputs["recorded"], _VALUES))
    counts: Counter[str] = Counter()

    def value_like(array: Any, tensor: Any, kind: str) -> Any:
        is_data = array.dtype.kind == "f" or _scales(tensor)
        if args.style is None or not is_data:
            counts["setting" if holds_a_setting(array) and not is_data else kind] += array.size
            return array
        counts["made_up"] += array.size
        return maker.value(Tensor(array.dtype.name, array), args.style).array

    if not all(str(index) in kept for index in file.fed(place)):
        raise Unsupported("it works on a resource, a string or a list")
    given = {i: value_like(kept[str(i)], file.graph.tensors[i], "input") for i in file.fed(place)}
    model = file.alone(place, {index: array.shape for index, array in given.items()})
    if args.part.kind in _CALL_OTHERS:
        counts["constant"] += sum(len(one.data) for one in model.buffers if one.data is not None)
    for tensor in () if args.part.kind in _CALL_OTHERS else model.subgraphs[0].tensors:
        _replace_constants(tensor, model.buffers[tensor.buffer], value_like, counts, args.style)
    job.phase("call")
    path = _written(model, job.product("model"))
    inputs, right = _called(job, path, list(given.values()))
    write_call(job, Call(inputs, right, list(right)), args.recording.tolerance)
    made_up, settings = (int(counts.pop(key, 0)) for key in ("made_up", "setting"))
    contents = Contents(made_up, settings, {kind: int(n) for kind, n in counts.items() if n})
    signature = tflite_file.read(path).entry_points[MAIN_SIGNATURE].signature
    shapes = [list(array.shape) for array in given.values()]
    return Subgraph({args.part.name: args.part.kind}, signature, {}, shapes, contents, 0, ())


def _replace_constants(
    tensor: Any, buffer: Any, value_like: Any, counts: Counter[str], style: int | None
) -> None:
    """The scales of a tensor's channels say how large its weights are, so they get their mean."""
    if _scales(tensor) > 1 and style is not None:
        tensor.quantization = ranges = copy.copy(tensor.quantization)
        ranges.scale = np.full(len(ranges.scale), np.mean(ranges.scale), "float32")
        ranges.min = ranges.max = None
    counts["setting" if style is not None else "constant"] += _scales(tensor)
    if buffer.data is not None and tensor.type in _DTYPES:
        array = np.frombuffer(bytes(buffer.data), _DTYPES[tensor.type])
        buffer.data = np.frombuffer(value_like(array, tensor, "constant").tobytes(), "uint8")
    elif buffer.data is not None:
        counts["constant"] += len(buffer.data)


def _scales(tensor: Any) -> int:
    scales = getattr(tensor.quantization, "scale", None)
    return 0 if scales is None else len(scales)


def _written(model: Any, folder: str) -> str:
    import flatbuffers

    builder, path = flatbuffers.Builder(1024), path_to_write(folder, TFLITE)
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    with open(path, "wb") as file:
        file.write(builder.Output())
    return path


def _called(job: Job[Any], path: str, arrays: list[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The inputs and the outputs of one call of a file, by their names."""
    own = job.aside().with_args(Reading(None, MAIN_SIGNATURE))
    own.inputs["model"] = os.path.dirname(path)
    loaded = interpreting.Loaded(own, bundled.interpreter_class(job))
    inputs = dict(zip(loaded.entry_point(Call({})).inputs, map(from_numpy, arrays)))
    return inputs, loaded(Call(inputs))
