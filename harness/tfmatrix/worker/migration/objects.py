"""Make the objects that configs name: layers, initializers, optimizers, losses and metrics."""

from __future__ import annotations

import importlib
import re
from typing import Any, Mapping, Sequence

import keras

from ..tensorflow.custom_objects import KERAS_PACKAGES
from . import layer_rules
from .drafts import Draft, Rule, becomes, only_as, refuse_unknown_keys, without_effect
from .values import Blocked

#: By the end of a key, the part of Keras in which its object's class lies.
_SPACES = {
    "initializer": "initializers",
    "regularizer": "regularizers",
    "constraint": "constraints",
    "activation": "layers",
    "learning_rate": "optimizers.schedules",
    "fn": "metrics",
}
_OPTIMIZERS = "SGD|RMSprop|AdamW?|Adadelta|Adagrad|Adamax|Adafactor|Nadam|Ftrl|Lion"


def _reduction(draft: Draft) -> str | None:
    if draft.config.get("reduction") != "auto":
        return None
    draft.config["reduction"] = "sum_over_batch_size"
    return "the reduction auto is now called sum_over_batch_size"


def _decay(draft: Draft) -> str | None:
    decay = draft.config.pop("decay", 0)
    if not decay:
        return None
    if isinstance(draft.config["learning_rate"], dict):
        raise Blocked("it has both a schedule and a decay, which Keras 3 cannot combine")
    rate = keras.optimizers.schedules.InverseTimeDecay(draft.config["learning_rate"], 1, decay)
    draft.config["learning_rate"] = rate
    return "its decay is now the schedule InverseTimeDecay"


def _epsilon_under_the_root(draft: Draft) -> str | None:
    if not draft.is_legacy or draft.config["momentum"]:
        return None
    draft.config["epsilon"] **= 2
    return "its epsilon is squared, since Keras 3 adds it under the root and not after it"


RULES = [
    Rule("fan_axes", ".*", only_as(input_axes=None, output_axes=None), (3,)),
    Rule("orthogonal", "OrthogonalInitializer", becomes("Orthogonal"), (3,)),
    Rule("unnamed", r"\w+Decay(Restarts)?", only_as(name=None)),
    Rule("reduction", ".*", _reduction),
    Rule("wrapped_function", "(?!MeanMetricWrapper).*", without_effect("fn")),
    Rule("optimizer_flags", _OPTIMIZERS, without_effect("jit_compile", "is_legacy_optimizer")),
    Rule("decay", _OPTIMIZERS, _decay),
    Rule("legacy_rmsprop", "RMSprop", _epsilon_under_the_root),
]


class Maker:
    """Applies the rules to drafts, and makes their objects."""

    def __init__(self, source: int, ported: Mapping[str, Any]) -> None:
        self._source, self.ported = source, ported

    def edit(self, draft: Draft, rules: Sequence[Rule]) -> None:
        kind = draft.kind
        draft.config = plain_policy(draft.config)
        for rule in rules:
            if self._source in rule.sources and re.fullmatch(rule.kinds, kind):
                words = rule.edit(draft)
                draft.changes += [(rule.name, words)] if words else []

    def make(self, draft: Draft, space: str) -> Any:
        try:
            home = importlib.import_module(draft.module or f"keras.{space}")
            kind = getattr(home, draft.kind)
        except (ImportError, AttributeError):
            raise Blocked(f"Keras 3 has no {draft.kind}") from None
        refuse_unknown_keys(kind, draft.config)
        return kind(**{key: self._of_key(key, value, draft) for key, value in draft.config.items()})

    def _of_key(self, key: str, value: Any, owner: Draft) -> Any:
        space = next((space for end, space in _SPACES.items() if key.endswith(end)), None)
        if space and isinstance(value, str) and value in self.ported:
            return self.ported[value]
        if space == "layers" and isinstance(value, str) and not hasattr(keras.activations, value):
            raise Blocked(f"its activation {value} is custom, and no --import has it")
        return self.restored(value, space, owner) if space else value

    def restored(self, value: Any, space: str, owner: Draft) -> Any:
        """The object that a config describes. Its changes are noted on its owner."""
        if not is_an_object(value):
            return value
        is_function = value["class_name"] == "function"
        name = (value["config"] if is_function else value["class_name"]).rpartition(">")[2]
        is_custom = str(value.get("module") or "keras").split(".")[0] not in KERAS_PACKAGES
        if name in self.ported:
            found = self.ported[name]
            if is_function:
                return found
            draft = Draft(name, value["config"])
            _reduction(draft)
            return found.from_config(draft.config)
        if is_function:
            home = getattr(keras, "activations" if space == "layers" else space)
            if not hasattr(home, name) or (is_custom and value["module"] != "builtins"):
                raise Blocked(f"its function {name} is custom, and no --import has it")
            return getattr(home, name)
        if is_custom:
            raise Blocked(f"its {name} is custom, and no --import has it")
        if space == "layers" and self._source == 3:
            return keras.saving.deserialize_keras_object(value)
        draft = Draft(name, dict(value["config"]), is_legacy=owner.is_legacy)
        self.edit(draft, layer_rules.RULES if space == "layers" else RULES)
        made = self.make(draft, space)  # this notes the changes of the objects inside it
        owner.changes += [(rule, f"{name}: {words}") for rule, words in draft.changes]
        return made


def is_an_object(value: Any) -> bool:
    return isinstance(value, dict) and "class_name" in value and "config" in value


def plain_policy(config: dict[str, Any]) -> dict[str, Any]:
    """Every Keras takes a dtype policy by its name."""
    policy = config.get("dtype")
    is_plain = is_an_object(policy) and policy and set(policy["config"]) == {"name"}
    return {**config, "dtype": policy["config"]["name"]} if policy and is_plain else dict(config)
