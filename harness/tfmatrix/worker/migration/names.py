"""Keep a model's names on Keras 3, and find free ones for what is added to it."""

from __future__ import annotations

import itertools
from typing import Any, Callable, Sequence

import keras

from ..formats.keras_config import keras_3_name
from .messages import Description
from .values import is_symbolic


class Names:
    """All the names of one model. `note` takes a layer's name, a rule's, and what has changed."""

    def __init__(self, description: Description, note: Callable[[str, str, str], None]) -> None:
        graphs = [description.call, *(record.graph for record in description.layers)]
        self._taken = {record.name for record in description.layers}
        self._taken |= {one.name for graph in graphs if graph for one in graph.inputs}
        self._note = note
        self.changed: dict[str, str] = {}
        #: The ops that have their names, by id. Each is kept, so that its id is not used again.
        self._ops: dict[int, Any] = {}

    def of(self, old: str) -> str:
        if "/" in old and old not in self.changed:
            self.changed[old] = new = self.fresh(keras_3_name(old))
            self._note(old, "slash", f"it is called {new}, since a name has no slash")
        return self.changed.get(old, old)

    def fresh(self, stem: str) -> str:
        names = itertools.chain([stem], (f"{stem}_{i}" for i in itertools.count(1)))
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name

    def keep(self, outputs: Sequence[Any], old: str) -> None:
        """Give the last of the ops that stand for a layer that layer's name."""
        last = outputs[0]._keras_history[0] if is_symbolic(outputs[0]) else None
        is_first_call = not any(op.name == self.of(old) for op in self._ops.values())
        if last and self._is_unnamed(last) and is_first_call:
            self._name(last, self.of(old))

    def name_ops(self, outputs: Sequence[Any]) -> None:
        """Keras names an op as it does a layer, so the name may be that of one of the model's."""
        queue, seen = list(outputs), set()
        while queue:
            operation, node, _ = queue.pop()._keras_history
            if self._is_unnamed(operation):
                self._name(operation, self.fresh(f"op_{type(operation).__name__.lower()}"))
            if (id(operation), node) not in seen:
                seen.add((id(operation), node))
                queue += operation._inbound_nodes[node].arguments.keras_tensors

    def _is_unnamed(self, operation: Any) -> bool:
        return not isinstance(operation, keras.Layer) and id(operation) not in self._ops

    def _name(self, operation: Any, name: str) -> None:
        operation.name, self._ops[id(operation)] = name, operation
