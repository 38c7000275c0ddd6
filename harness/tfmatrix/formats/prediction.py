"""A blocker, together with the releases that it lets through."""

from typing import Any, NamedTuple

from tfmatrix.formats.savedmodel.tables import tables
from tfmatrix.results.inspection import Blocker


class Obstacle(NamedTuple):
    """Something in a model that some releases lack."""

    blocker: Blocker
    #: The releases that it does not stop, by their places in the tables.
    places: set[int]


def obstacle(kind: str, name: str, effect: str, places: set[int], **more: Any) -> Obstacle:
    releases = tables().releases
    gone = bool(places) and max(places) < len(releases) - 1
    fields = {
        "kind": kind,
        "op": name,
        "since": releases[min(places)] if places else None,
        "removed_in": releases[max(places) + 1] if gone else None,
        "function": None,
        "inference": True,
        "effect": effect,
    }
    return Obstacle(Blocker.model_validate(fields | more), places)
