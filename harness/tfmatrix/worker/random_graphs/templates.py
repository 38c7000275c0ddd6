"""The statements that graphs are made of. `fields.py` fills in the names in braces.

Each works on `{x}`, an earlier value. Every expression is defined for all finite values.
"""

from __future__ import annotations

from typing import NamedTuple

FLOAT, INT, BOOL = "float32", "int32", "bool"


class Template(NamedTuple):
    """One op, and the ways in which it is written."""

    op: str
    #: The dtypes that `{x}` may have.
    dtypes: tuple[str, ...]
    #: How often it is drawn, in proportion.
    weight: float
    forms: tuple[str, ...]


def _group(dtypes: tuple[str, ...], weight: float, **ops: str) -> list[Template]:
    return [Template(op, dtypes, weight, tuple(forms.split(" ; "))) for op, forms in ops.items()]


def _plain(dtypes: tuple[str, ...], weight: float, names: str, *arguments: str) -> list[Template]:
    """Functions of TensorFlow's that take the same arguments."""
    forms = {name: tuple(f"tf.{name}({given})" for given in arguments) for name in names.split()}
    return [Template(name.rpartition(".")[2], dtypes, weight, forms[name]) for name in forms]


_NUMBERS, _ALL = (FLOAT, INT), (FLOAT, INT, BOOL)
_EITHER_SIDE = ("{x}, {other}", "{other}, {x}")
_REDUCING = ("{x}, {axis}, {keep}", "{x}, {axes}, {keep}")

_ARITHMETIC = [
    *_plain(_NUMBERS, 5, "add subtract multiply", *_EITHER_SIDE),
    *_plain(_NUMBERS, 2, "maximum minimum", *_EITHER_SIDE),
    *_plain(_NUMBERS, 1, "math.squared_difference", *_EITHER_SIDE),
    *_plain(_NUMBERS, 0.5, "less less_equal greater greater_equal", *_EITHER_SIDE),
    *_plain((INT,), 0.5, "equal not_equal", *_EITHER_SIDE),
    *_plain(_NUMBERS, 0.7, "math.floordiv math.floormod", "{x}, {nonzero}"),
    *_plain(_NUMBERS, 1.5, "negative abs square", "{x}"),
    *_plain(_NUMBERS, 0.7, "clip_by_value", "{x}, {limits}"),
    *_plain((FLOAT,), 4, "realdiv", "{x}, {nonzero}", "{other}, {x}", "{x}, {other}"),
    *_plain((FLOAT,), 1, "pow", "{x}, {exponent}", "{base}, {x}"),
    *_plain((FLOAT,), 1, "exp tanh sigmoid nn.relu nn.relu6", "{x}"),
    *_plain((FLOAT,), 0.4, "sin cos floor math.ceil round sign math.reciprocal", "{x}"),
    *_plain((FLOAT,), 0.4, "nn.elu nn.softplus nn.silu", "{x}"),
    *_plain((FLOAT,), 0.7, "nn.leaky_relu", "{x}, {slope}"),
    *_plain((FLOAT,), 0.8, "sqrt math.rsqrt math.log", "{x}", "tf.abs({x}) + 0.5"),
    *_plain((FLOAT,), 0.8, "nn.softmax nn.log_softmax math.l2_normalize", "{x}, {axis}"),
    *_plain((BOOL,), 3, "logical_not", "{x}"),
    *_plain((BOOL,), 2, "logical_and logical_or", *_EITHER_SIDE),
    *_plain(_NUMBERS, 0.5, "add_n", "[{x}, {y}, {x}]"),
    *_plain(_NUMBERS, 2, "where", "{mask}, {x}, {other}", "{mask}, {other}, {x}"),
    *_plain((BOOL,), 6, "where", "{x}, {floats}, 0.0", "{x}, 1.5, {floats}"),
    *_plain((INT, BOOL), 3, "cast", "{x}, tf.float32"),
    *_plain((FLOAT, BOOL), 1, "cast", "{x}, tf.int32"),
    *_plain(_NUMBERS, 1.3, "reduce_sum reduce_max reduce_min", *_REDUCING),
    *_plain((FLOAT,), 1.3, "reduce_mean", *_REDUCING),
    *_plain(_NUMBERS, 0.5, "reduce_prod", *_REDUCING),
    *_plain((BOOL,), 1.5, "reduce_any reduce_all", *_REDUCING),
    *_plain(_NUMBERS, 0.6, "argmax argmin", "{x}, {axis}, tf.int32"),
    *_plain(_NUMBERS, 0.6, "cumsum", "{x}, {axis}, {keep}, {flag}"),
    *_plain((FLOAT,), 4, "matmul", "{x}, {matrix}", "{left_matrix}, {x}", "{x}, {y}, False, True"),
    *_plain((FLOAT,), 0.5, "nn.bias_add", "{x}, {bias}"),
    *_plain((FLOAT,), 6, "nn.conv2d", "{x}, {filters}, {stride}, {padding}"),
    *_plain((FLOAT,), 4, "nn.depthwise_conv2d", "{x}, {filters}, [1, 1, 1, 1], {padding}"),
    *_plain((FLOAT,), 2, "nn.max_pool2d nn.avg_pool2d", "{x}, 2, {stride}, {padding}"),
    *_group(_NUMBERS, 0.4, top_k="tf.math.top_k({x}, 2)[0]"),
]
_LAYOUT = [
    *_plain(_ALL, 6, "transpose", "{x}, {order}"),
    *_plain(_ALL, 6, "reshape", "{x}, {shape}"),
    *_plain(_ALL, 2, "expand_dims", "{x}, {new_axis}"),
    *_plain(_ALL, 1.5, "squeeze", "{x}, {single_axis}"),
    *_plain(_ALL, 2, "broadcast_to", "{x}, {wider}"),
    *_plain(_NUMBERS, 1.5, "tile", "{x}, {multiples}"),
    *_plain(_NUMBERS, 1, "reverse", "{x}, [{axis}]"),
    *_plain(_NUMBERS, 2, "pad", "{x}, {paddings}", "{x}, {paddings}, constant_values={scalar}"),
    *_plain(_NUMBERS, 2, "concat", "[{x}, {y}], {axis}", "{pieces}, {axis}"),
    *_plain(_NUMBERS, 1, "stack", "[{x}, {y}], {new_axis}", "[{x}], {new_axis}"),
    *_plain(_NUMBERS, 2, "gather", "{x}, {indices}, axis={axis}"),
    *_plain(_NUMBERS, 0.6, "gather_nd", "{x}, {places}"),
    *_plain(_NUMBERS, 1, "slice", "{x}, {box}"),
    *_plain((FLOAT,), 2, "nn.space_to_depth nn.depth_to_space", "{x}, 2"),
    *_group(_ALL, 3, strided_slice="{x}[{slices}]"),
    *_group(
        _NUMBERS,
        0.6,
        mirror_pad='tf.pad({x}, {paddings}, "SYMMETRIC") ; tf.pad({x}, {paddings}, "REFLECT")',
        split="tf.split({x}, 2, {axis})[1]",
        unstack="tf.unstack({x}, {length}, {axis})[-1]",
        unstack_concat="tf.concat(tf.unstack({x}, {length}, {axis}), {inner_axis})",
        unstack_stack="tf.stack(tf.unstack({x}, {length}, {axis}), {inner_axis})",
    ),
]
_STATE_AND_CONTROL = [
    *_group(
        (FLOAT,),
        0.6,
        assign="{variable}.read_value() - {variable}.assign({x}).read_value()",
        assign_add="{variable}.assign_add({x}).read_value()",
    ),
    *_group(
        _NUMBERS,
        1.2,
        cond="tf.cond({test}, lambda: {x} * {constant}, lambda: {y} - {x} * {constant})"
        " ; tf.cond({test}, lambda: {x}, lambda: {y})",
        while_loop="tf.while_loop(lambda i, v: {going},"
        " lambda i, v: [i + {step}, {body}], [0, {x}])[1]",
    ),
    # The size of what these give is known only at run time.
    *_plain(_NUMBERS, 1, "boolean_mask", "{x}, {chosen_rows}"),
    *_group(_NUMBERS, 0.6, dynamic_slice="{x}[:{row_count}] ; {x}[{row_count} - 1:]"),
    *_group(_NUMBERS, 0.6, shape="{x} * tf.cast(tf.shape({x})[0], {dtype})"),
]
TEMPLATES = [*_ARITHMETIC, *_LAYOUT, *_STATE_AND_CONTROL]

#: What is done to an image, which stands in for `@`.
_ON_IMAGES = {
    "conv2d": "tf.nn.conv2d(@, {filters}, {strides}, {any_padding})"
    ' ; tf.nn.conv2d(@, {filters}, 1, {padding}, "NHWC", {dilations})',
    "depthwise_conv2d": "tf.nn.depthwise_conv2d(@, {filters}, {equal_strides}, {padding})"
    ' ; tf.nn.depthwise_conv2d(@, {filters}, [1, 1, 1, 1], {padding}, "NHWC", {dilations})',
    "max_pool2d": "tf.nn.max_pool2d(@, {window}, {strides}, {padding})",
    "avg_pool2d": "tf.nn.avg_pool2d(@, {window}, {strides}, {padding})",
    "resize": "tf.image.resize(@, {image_size})",
}
_DIFFERENTIATED = {
    **_ON_IMAGES,
    "matmul": "tf.matmul(@, {matrix})",
    "softmax": "tf.nn.softmax(@, {axis})",
    "reduce_max": "tf.reduce_max(@, {axes}, {keep})",
    "strided_slice": "@[{slices}]",
    "mirror_pad": 'tf.pad(@, {paddings}, "REFLECT")',
    "tile": "tf.tile(@, {multiples})",
    "cumsum": "tf.cumsum(@, {axis}, {keep}, {flag})",
    "elu": "tf.nn.elu(@)",
}
#: Graphs of images draw from these too. `gradient` is defined in each model that uses it.
IMAGE_TEMPLATES = [
    *_group((FLOAT,), 14, **{op: forms.replace("@", "{x}") for op, forms in _ON_IMAGES.items()}),
    *_group(
        (FLOAT,),
        14,
        conv2d_transpose="tf.nn.conv2d_transpose"
        "({x}, {back_filters}, {before}, {strides}, {padding})",
        batch_norm="tf.nn.batch_normalization({x}, {constant}, 4.0, {bias}, {constant}, 0.0)",
    ),
    *(
        Template(
            f"{op}_gradient",
            (FLOAT,),
            6 if op in _ON_IMAGES else 2,
            tuple(f"gradient(lambda v: {f.replace('@', 'v')}, {{x}})" for f in forms.split(" ; ")),
        )
        for op, forms in _DIFFERENTIATED.items()
    ),
]
