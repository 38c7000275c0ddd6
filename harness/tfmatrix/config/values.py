"""Check the form of a tensor as written. Its dtype is known only once there is a signature."""

import base64
import math
from typing import Any

from tfmatrix.config.document import plain
from tfmatrix.errors import Invalid, suggest

MAX_ELEMENTS = 10**8
_GENERATORS = ("uniform", "normal", "range")
#: By the key that marks a form: the keys that it may have.
_FORMS = {
    "generate": ("generate", "shape", "low", "high", "seed"),
    "sparse": ("sparse",),
    "ragged": ("ragged",),
    "values": ("values", "shape"),
    "base64": ("base64",),
}


def check_input(written: Any) -> Any:
    value = plain(written)
    if not isinstance(value, dict) or "base64" in value:
        _shape_of(value)
        return value
    form = next((key for key in _FORMS if key in value), None)
    if form is None:
        key = next(iter(value), "")
        raise Invalid(f"unknown key '{key}' in a tensor", suggest(key, _FORMS))
    _check_keys(value, _FORMS[form], required=_FORMS[form] if form == "values" else ())
    if form == "generate":
        _check_recipe(value)
    elif form == "sparse":
        keys = ("indices", "values", "shape")
        _check_keys(value["sparse"], keys, required=keys)
        rank = len(_check_shape(value["sparse"]["shape"], limited=False))
        count = _shape_of(value["sparse"]["values"])
        if len(count) != 1 or _shape_of(value["sparse"]["indices"]) not in ([count[0], rank], [0]):
            raise Invalid(f"a sparse tensor needs one index of {rank} numbers for each value")
    elif form == "ragged":
        if not isinstance(value["ragged"], list):
            raise Invalid("'ragged' should be a list of rows")
    elif math.prod(_shape_of(value["values"])) != math.prod(_check_shape(value["shape"])):
        raise Invalid(f"the values do not fill the shape {value['shape']}")
    return value


def check_output(written: Any) -> Any:
    value = check_input(written)
    if isinstance(value, dict) and "generate" in value:
        raise Invalid("an output cannot be generated", "Leave `outputs` out to use the writer's.")
    return value


def _check_keys(value: Any, known: tuple[str, ...], required: tuple[str, ...]) -> None:
    if not isinstance(value, dict):
        raise Invalid(f"expected a mapping with the keys {', '.join(known)}")
    for key in value:
        if key not in known:
            raise Invalid(f"unknown key '{key}' in a tensor", suggest(key, known))
    for key in required:
        if key not in value:
            raise Invalid(f"the key '{key}' is missing from a tensor")


def _check_recipe(recipe: dict[str, Any]) -> None:
    how = recipe["generate"]
    if how not in _GENERATORS:
        raise Invalid(f"unknown generator '{how}'", suggest(str(how), _GENERATORS))
    if "shape" in recipe:
        _check_shape(recipe["shape"])
    for key in sorted({"low", "high"} & set(recipe)):
        if type(recipe[key]) not in (int, float) or not abs(recipe[key]) < math.inf:
            raise Invalid(f"'{key}' should be a number")
        if how == "normal" or (how, key) == ("range", "high"):
            raise Invalid(f"the generator '{how}' takes no '{key}'")
    if recipe.get("low", -math.inf) >= recipe.get("high", math.inf):
        raise Invalid("'low' should be less than 'high'")
    if type(recipe.get("seed", 0)) is not int or not 0 <= recipe.get("seed", 0) < 2**32:
        raise Invalid("'seed' should be a whole number from 0 to 2**32 - 1")


def _check_shape(shape: Any, limited: bool = True) -> list[int]:
    if not isinstance(shape, list) or any(type(size) is not int or size < 0 for size in shape):
        raise Invalid("'shape' should be a list of sizes", "Write it like [3, 77].")
    if limited and math.prod(shape) > MAX_ELEMENTS:
        raise Invalid(f"the shape {shape} has over {MAX_ELEMENTS} elements")
    return shape


def _shape_of(value: Any) -> list[int]:
    if value is None:
        raise Invalid("a tensor's value is missing or null")
    if isinstance(value, dict):
        _check_keys(value, ("base64",), required=("base64",))
        try:
            base64.b64decode(value["base64"], validate=True)
        except (ValueError, TypeError):
            raise Invalid(f"'{value['base64']}' is not base64") from None
    if not isinstance(value, list):
        return []
    shapes = [_shape_of(item) for item in value]
    if any(shape != shapes[0] for shape in shapes):
        raise Invalid("the rows differ in length", "Write a ragged tensor as {ragged: [...]}.")
    return [len(value), *(shapes[0] if shapes else [])]
