"""Each job's result, in a file of its own, written as soon as it is known."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from harness.envs.cache import Cache
from harness.files import read_cached_json, write_cached_json
from harness.model.outcomes import Outcome
from harness.model.records import EnvironmentRecord, StepRecord
from harness.run.store import Store


class StepCache:
    def __init__(self, cache: Cache, store: Store) -> None:
        self._root, self._store = cache.root / "steps", store

    def get(self, key: str, environment: EnvironmentRecord) -> StepRecord | None:
        try:
            stored = read_cached_json(self._path(key))
            record = StepRecord(**stored["record"])
        except (TypeError, KeyError):  # none, or one of another version's
            return None
        if not all(map(self._store.has, record.products.values())):
            return None
        return dataclasses.replace(
            record,
            outcome=Outcome(record.outcome),
            environments=(dataclasses.replace(environment, facts=stored["facts"]),),
            cached=True,
        )

    def put(self, key: str, record: StepRecord) -> None:
        if not record.outcome.measured:
            return  # a fault, or this machine's lack, may be gone next time
        names = (field.name for field in dataclasses.fields(record))
        fields = {name: getattr(record, name) for name in names if name != "environments"}
        write_cached_json(
            self._path(key), {"record": fields, "facts": record.environments[0].facts}
        )

    def _path(self, key: str) -> Path:
        return self._root / key[:2] / f"{key}.json"
