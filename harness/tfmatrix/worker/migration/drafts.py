"""An object of a model on its way to Keras 3, and the ways in which a rule can change it."""

from __future__ import annotations

import inspect
from dataclasses import dataclass, field
from typing import Any, Callable, NamedTuple, Sequence

from .values import Blocked


@dataclass
class Draft:
    """A layer, an initializer, an optimizer, a loss or a metric, before it is made."""

    #: The name of its class, and the arguments for that class.
    kind: str
    config: dict[str, Any]
    #: The shapes of a layer's weights.
    shapes: Sequence[Sequence[int]] = ()
    #: For a wrapper, the configs of its layers as they were.
    inner: Sequence[dict[str, Any]] = ()
    #: The module of its class, if that is not where such classes usually are.
    module: str = ""
    #: Takes the made layer and the arguments of a call, if a plain call does not do.
    call: Callable[..., Any] | None = None
    is_legacy: bool = False
    #: The names of the rules that have changed it, each with what it did.
    changes: list[tuple[str, str]] = field(default_factory=list)


#: Changes a draft, and says what it did. It returns None if there was nothing to do.
Edit = Callable[[Draft], "str | None"]


class Rule(NamedTuple):
    """One difference between two releases of Keras."""

    name: str
    #: A regular expression for the whole names of the classes that it is for.
    kinds: str
    edit: Edit
    #: The major releases of Keras whose models need it.
    sources: tuple[int, ...] = (2,)


def without_effect(*keys: str) -> Edit:
    """Drop keys that change neither what is computed nor what is learnt."""

    def edit(draft: Draft) -> str | None:
        found = [key for key in keys if key in draft.config]
        for key in found:
            del draft.config[key]
        return f"dropped {', '.join(found)}, without effect" if found else None

    return edit


def only_as(**usual: Any) -> Edit:
    """Drop keys that have the one value which Keras 3 behaves as. Any other value stays."""

    def edit(draft: Draft) -> str | None:
        found = [key for key in usual if key in draft.config and draft.config[key] == usual[key]]
        words = ", ".join(f"{key}={draft.config.pop(key)!r}" for key in found)
        return f"dropped {words}, which is how it behaves anyway" if found else None

    return edit


def renamed(old: str, new: str) -> Edit:
    def edit(draft: Draft) -> str | None:
        if old not in draft.config:
            return None
        draft.config[new] = draft.config.pop(old)
        return f"{old} is now called {new}"

    return edit


def becomes(kind: str, module: str = "", **more: Any) -> Edit:
    def edit(draft: Draft) -> str:
        old, draft.kind, draft.module = draft.kind, kind, module
        draft.config.update(more)
        return f"{old} is now {module}{'.' * bool(module)}{kind}"

    return edit


def unknown_keys(kind: Any, config: dict[str, Any]) -> list[str]:
    """The keys that no constructor of a class names. Keras would swallow some of them."""
    inits = (vars(base).get("__init__") for base in kind.__mro__[:-1])
    named = {key for init in inits if init for key in inspect.signature(init).parameters}
    return sorted(config.keys() - named)


def refuse_unknown_keys(kind: Any, config: dict[str, Any]) -> None:
    unknown = [f"{key}={config[key]!r}" for key in unknown_keys(kind, config)]
    if unknown:
        raise Blocked(f"Keras 3's {kind.__name__} has no {', '.join(unknown)}, and no rule has it")
