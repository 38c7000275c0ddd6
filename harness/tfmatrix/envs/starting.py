"""Find out whether a day's install of a release starts, and which pins would make it."""

import itertools
from collections.abc import Iterator

from tfmatrix.envs.backend import DoesNotStart
from tfmatrix.envs.environments import Environments
from tfmatrix.files import read_cached_json, write_cached_json
from tfmatrix.model.records import locked_packages
from tfmatrix.model.release import TensorFlowSpec

#: Old releases leave these without an upper bound, and later ones of them break the import.
_SUSPECTS = ("numpy", "protobuf", "keras", "setuptools")


def pins_to_start(environments: Environments, spec: TensorFlowSpec) -> tuple[str, ...]:
    """The fewest pins of the release's lock with which it starts. None are needed as a rule.

    Raises Fault if that cannot be measured.
    """
    if _starts(environments, spec):
        return ()
    locked = spec.with_extras(day=None)
    if not _starts(environments, locked):
        return ()  # the day is not the cause, and the jobs will report what is
    then, now = (locked_packages(environments.define(one).lock.text) for one in (locked, spec))
    moved = {name: f"{name}=={was}" for name, was in then.items() if now.get(name, was) != was}
    for pins in _smallest_first([moved[name] for name in _SUSPECTS if name in moved]):
        if _starts(environments, spec.with_extras(packages=(*spec.extras.packages, *pins)), False):
            return pins
    return tuple(moved.values())


def _smallest_first(pins: list[str]) -> Iterator[tuple[str, ...]]:
    yield from itertools.combinations(pins, 1)
    yield from (tuple(pins[:count]) for count in range(2, len(pins) + 1))


def _starts(environments: Environments, spec: TensorFlowSpec, keep: bool = True) -> bool:
    env = environments.define(spec)
    path = environments.cache.root / "locks" / f"starts-{env.id}.json"
    if not isinstance(verdict := read_cached_json(path), bool):
        was_there = environments.installed.touch(env.id)
        try:
            with environments.ready(env):
                verdict = True
        except DoesNotStart:
            verdict = False
        write_cached_json(path, verdict)
        if not (keep or was_there):
            environments.installed.remove(env.id, env.backend)
    return verdict
