"""Build the model of one op row, and choose the calls whose right answer is beyond doubt."""

import contextlib
import inspect
import itertools
import zlib

import answers
import drawing
import numpy as np
import tensorflow as tf
from drawing import DOMAINS, kind
from hinting import HINTS, WIDTH
from saving import trace

_WIDER = {
    "float16": ("float64", "float32"),
    "bfloat16": ("float64", "float32"),
    "float32": ("float64",),
    "complex64": ("complex128",),
    **dict.fromkeys(("int8", "uint8", "int32"), ("int64",)),
}
#: An input is left out if moving it by one step moves the answer by more than so many steps.
#: Half types get less, since their tolerance is only a few steps.
_MOST_STEPS = {"float16": 4, "bfloat16": 2.5}
_MOST_STEPS_OTHERWISE = 150
_SPECIAL = (np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 2.0)
#: A model without variables needs no save and restore functions, which are costly to trace.
_NO_SAVER = tf.saved_model.SaveOptions()
with contextlib.suppress(AttributeError):  # older releases always write them
    _NO_SAVER.experimental_skip_saver = True


class Model:
    """One op for one dtype."""

    def __init__(self, op, dtype, signed_zeros=False, empty=False):
        self.op, self.dtype, self.hint = op, dtype, HINTS[op]
        self.signed_zeros = signed_zeros and "zeros" in self.hint.options and dtype == "float32"
        self.random = np.random.RandomState(zlib.crc32(op.encode()))
        inputs = self.hint.inputs
        self.names = {letter: name for letter, (name, _) in inputs.items()}
        self.dtypes = {letter: DOMAINS[letter].dtype or dtype for letter in inputs}
        self.shapes = {letter: shape for letter, (_, shape) in inputs.items()}
        if empty:  # a bias or a filter has no batch, and keeps its size
            batch = self.shapes.get("x", next(iter(self.shapes.values())))[0]
            self.shapes = {k: [0, *s[1:]] if s[0] == batch else s for k, s in self.shapes.items()}
        self.empty = empty
        specs = {key: tf.TensorSpec(self.shapes[key], self.dtypes[key]) for key in inputs}
        self.signature = trace(self._serve, **specs)
        found = self.signature.structured_outputs
        self.outputs = {key: found[key].dtype.name for key in found if key != "negative_zero"}

    def save(self, path):
        tf.saved_model.save(tf.Module(), path, signatures=self.signature, options=_NO_SAVER)
        return self

    def _serve(self, **inputs):
        outputs = self._apply(inputs, self.dtype)
        if self.signed_zeros:
            outputs["negative_zero"] = tf.equal(tf.bitcast(outputs["y"], tf.int32), -(2**31))
        return outputs

    def _apply(self, inputs, dtype):
        raw = getattr(tf.raw_ops, self.op)
        order = inspect.signature(raw).parameters

        def op(*given, **attributes):
            return raw(**dict(zip(order, given)), **attributes)

        named = {self.names[letter]: tensor for letter, tensor in inputs.items()}
        return _keyed(eval(self.hint.call, {**_vocabulary(tf.as_dtype(dtype)), "op": op, **named}))

    def right_answers(self, inputs):
        """numpy's answers, or those of the op in a wider type, or None."""
        if self.hint.right:
            native = "native" in self.hint.options
            given = {
                key: array.astype(self.dtypes[key]) if native or key == "i" else array
                for key, array in inputs.items()
            }
            found = _keyed(answers.right_answer(self.hint.right, given))
            return {key: np.asarray(value) for key, value in found.items()}
        for wider in () if self.empty else _WIDER.get(self.dtype, ()):
            typed = {key: a.astype(DOMAINS[key].dtype or wider) for key, a in inputs.items()}
            with contextlib.suppress(tf.errors.NotFoundError, tf.errors.InvalidArgumentError):
                found = self._apply({key: tf.constant(a) for key, a in typed.items()}, wider)
                return {key: tensor.numpy() for key, tensor in found.items()}
        return None

    def _call(self, inputs, right):
        call = {"inputs": {key: _plain(a, self.dtypes[key]) for key, a in inputs.items()}}
        if right is not None:
            call["outputs"] = {key: _plain(right[key], self.outputs[key]) for key in self.outputs}
            if self.signed_zeros:
                call["outputs"]["negative_zero"] = (right["y"] == 0) & np.signbit(right["y"])
        return call

    def _ordinary(self, count=None):
        return {
            key: drawing.ordinary(self.random, key, [count] if count else shape, self.dtypes[key])
            for key, shape in self.shapes.items()
        }

    def _doubt(self, inputs, right):
        """For each output, by how many of its dtype's steps rounding the inputs could move it."""
        doubts = {key: np.zeros(np.shape(value)) for key, value in right.items()}
        floats = [key for key, dtype in self.outputs.items() if kind(dtype) in "fc"]
        if not floats or {"exact", "native"} & self.hint.options:
            return doubts
        for _ in range(4):
            moved = {
                key: a if DOMAINS[key].whole else drawing.nudged(self.random, a, self.dtypes[key])
                for key, a in inputs.items()
            }
            found = self.right_answers(moved)
            for key in floats:
                size = abs(right[key])
                size = size if self.hint.elementwise else np.max(size, initial=0)
                gap = abs(found[key] - right[key]) / drawing.limits(self._coarsest(key))[0]
                with np.errstate(all="ignore"):
                    steps = np.where(gap == 0, 0, gap.astype(float) / np.asarray(size, float))
                doubts[key] = np.maximum(doubts[key], steps)
        return doubts

    def _coarsest(self, key):
        return self.dtype if self.dtype in _MOST_STEPS else self.outputs[key]

    def _sure(self, inputs, right):
        """For each output, where its dtype holds the answer and rounding cannot change it."""
        doubts = self._doubt(inputs, right)
        return {
            key: drawing.holds(right[key], dtype)
            & (doubts[key] <= _MOST_STEPS.get(self._coarsest(key), _MOST_STEPS_OTHERWISE))
            for key, dtype in self.outputs.items()
        }

    def ordinary_calls(self):
        inputs = self._ordinary()
        return [self._call(inputs, self.right_answers(inputs))]

    def finite_calls(self, extreme=True):
        """Calls whose inputs and right answers are all finite."""
        if self.right_answers(self._ordinary()) is None:
            return [self._call(self._ordinary(), None) for _ in range(3)]
        with np.errstate(all="ignore"):
            choose = self._elementwise_calls if self.hint.elementwise else self._whole_calls
            return choose(extreme)

    def _whole_calls(self, extreme):
        def sure(candidates):
            for inputs in candidates:
                right = self.right_answers(inputs)
                if all(marks.all() for marks in self._sure(inputs, right).values()):
                    yield self._call(inputs, right)

        calls = list(itertools.islice(sure(self._ordinary() for _ in range(40)), 3))
        large = extreme and "large" in self.hint.options and kind(self.dtype) != "b"
        return calls + list(sure(self._scaled() if large else ()))

    def _scaled(self):
        """Inputs of one sign, so that no order of adding overflows sooner than another."""
        scaled = [key for key in self.shapes if DOMAINS[key].extreme]
        if kind(self.dtype) == "i":
            for size in drawing.sizes(self.dtype):
                inputs = self._ordinary()
                near = {key: np.asarray(size - abs(inputs[key]) % 2, object) for key in scaled}
                yield {**inputs, **_in_order(near)}
            return
        _, tiny, most = drawing.limits(self.dtype)
        # The inverse of a matrix near the top of the range would be flushed to zero.
        top = [] if {"m", "w"} & set(scaled) else [most * 0.9]
        for size in (100, 2 * most**0.5, tiny**0.5 / 100, *top):
            inputs = self._ordinary()
            for key in scaled:
                values = inputs[key] if key in "mw" else abs(inputs[key]) + 6
                inputs[key] = drawing.rounded(values / np.max(abs(values)) * size, self.dtype)
            if all(drawing.holds(inputs[key], self.dtype).all() for key in scaled):
                yield _in_order(inputs)

    def _elementwise_calls(self, extreme):
        """Extreme values are sorted into calls by the size of their answer, which is the scale."""
        pools, calls = [self._ordinary(4 * WIDTH), extreme and self._extremes()], []
        for pool in filter(None, pools):
            inside = [drawing.inside(key, a, self.dtypes[key]) for key, a in pool.items()]
            inputs = _picked(pool, np.all(inside, 0))
            right = self.right_answers(inputs)
            sure = self._sure(inputs, right)["y"]
            places = np.flatnonzero(sure.reshape(len(sure), -1).all(1))
            groups = np.zeros(len(places))
            if pool is not pools[0] and kind(self.outputs["y"]) in "fc":
                groups = np.floor(np.log10(abs(right["y"][places].astype("complex128"))) / 2)
                groups = np.where(abs(groups) > 20, np.round(groups / 4) * 4 + 0.5, groups)
            for group in np.unique(groups):
                members = self.random.permutation(places[groups == group])
                for start in range(0, min(len(members), 4 * WIDTH), WIDTH):
                    some = np.resize(members[start : start + WIDTH], WIDTH)
                    calls.append(self._call(_picked(inputs, some), _picked(right, some)))
        return calls

    def _extremes(self):
        """Each size for all the inputs at once and for each alone, and then the landmarks."""
        keys = [k for k, dtype in self.dtypes.items() if DOMAINS[k].extreme and kind(dtype) != "b"]
        if not keys:
            return None
        choices = [keys, *([key] for key in keys if len(keys) > 1)]
        count, parts = 4 if len(keys) == 1 else 2, []
        for size, chosen in itertools.product(drawing.sizes(self.dtype), choices):
            drawn = {k: drawing.extreme(self.random, k, count, self.dtype, size) for k in chosen}
            parts.append({**self._ordinary(count), **drawn})
        parts.append(self._every_choice(keys, drawing.landmarks(self.dtype)))
        return {key: np.concatenate([part[key] for part in parts]) for key in self.shapes}

    def _every_choice(self, keys, values):
        grid = [axis.reshape(-1) for axis in np.meshgrid(*[values] * len(keys))]
        return {**self._ordinary(len(grid[0])), **dict(zip(keys, grid))}

    def special_calls(self):
        """Calls with NaN, infinity or a signed zero among their inputs or right answers."""
        keys = [key for key in self.shapes if not DOMAINS[key].dtype]
        if not self.hint.elementwise:
            return [self._spoilt(keys, value) for value in _SPECIAL[:3]]
        values = np.array([-1, 0], "complex128") if kind(self.dtype) == "c" else np.array(_SPECIAL)
        pool = self._every_choice(keys, values)
        outside = [(pool[k].real < DOMAINS[k].low) | (pool[k].real > DOMAINS[k].high) for k in keys]
        # -0 lies below a domain that starts at 0.
        outside += [np.signbit(pool[k].real) & (DOMAINS[k].low == 0) for k in keys]
        inputs = _picked(pool, ~np.any(outside, 0))
        right = self.right_answers(inputs)
        parts = np.split(np.resize(np.arange(len(right["y"])), 8 * WIDTH), 8)
        needed = parts[: -(-len(right["y"]) // WIDTH)]
        return [self._call(_picked(inputs, some), _picked(right, some)) for some in needed]

    def _spoilt(self, keys, value):
        inputs = self._ordinary()
        for key in keys:
            inputs[key] = inputs[key].copy()
            inputs[key].flat[1 % inputs[key].size :: 5] = value
        return self._call(inputs, self.right_answers(inputs))


def _in_order(inputs):
    return {key: np.sort(values) if key == "a" else values for key, values in inputs.items()}


def _picked(arrays, places):
    return {key: array[places] for key, array in arrays.items()}


def _keyed(result):
    if isinstance(result, (list, tuple)):
        return {f"y{number}": part for number, part in enumerate(result)}
    return {"y": result}


def _plain(values, dtype):
    with np.errstate(all="ignore"):
        if dtype == "bfloat16":
            return drawing.rounded(values, dtype)
        return np.asarray(values).astype(dtype)


def _vocabulary(dtype):
    """What TensorFlow's expressions in hints.txt may use."""
    raw = tf.raw_ops

    def pushed(*tensors):
        made = raw.EmptyTensorList(element_shape=[2], max_num_elements=2, element_dtype=dtype)
        for tensor in tensors:
            made = raw.TensorListPushBack(input_handle=made, tensor=tensor)
        return made

    def joined(items):
        known = {"element_shape": [2, 2], "leading_dims": [], "element_dtype": dtype}
        return raw.TensorListConcatV2(input_handle=items, **known)[0]

    return {
        "tf": tf,
        "R": raw,
        "dtype": dtype,
        "POOL": {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "padding": "SAME"},
        "POOL3D": {"ksize": [1, 2, 2, 2, 1], "strides": [1, 2, 2, 2, 1], "padding": "SAME"},
        "items": lambda x: raw.TensorListFromTensor(tensor=x, element_shape=[2]),
        "stacked": lambda items: raw.TensorListStack(
            input_handle=items, element_shape=[2], element_dtype=dtype
        ),
        "pushed": pushed,
        "joined": joined,
    }
