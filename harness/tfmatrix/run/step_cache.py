"""Each job's result, in a file of its own, written as soon as it is known."""

import dataclasses
import time
from pathlib import Path

from tfmatrix.envs.cache import Cache
from tfmatrix.files import digest, read_cached_json, write_cached_json
from tfmatrix.jobs.job import HARNESS_VERSION
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import EnvironmentRecord, StepRecord
from tfmatrix.run.store import Store
from tfmatrix.worker.messages import dumps, loads

#: Results of another version of the harness are kept so long, in case it is still in use.
OTHERS_SECONDS = 7 * 86_400
_FOLDER = digest(HARNESS_VERSION)[:16]


class StepCache:
    """Keeps the records of jobs from run to run."""

    def __init__(self, cache: Cache, store: Store) -> None:
        self._root, self._store = cache.root / "steps" / _FOLDER, store
        self.grew = False

    def get(self, key: str, environment: EnvironmentRecord) -> StepRecord | None:
        try:
            fields, facts = loads(read_cached_json(self._path(key)))
            record = StepRecord(**fields)
        except (TypeError, KeyError):  # there is none, or it is damaged
            return None
        if not all(map(self._store.has, record.products.values())):
            return None
        return dataclasses.replace(
            record,
            outcome=Outcome(record.outcome),
            notes=tuple(record.notes),
            computed_on=record.computed_on and tuple(record.computed_on),
            environments=(dataclasses.replace(environment, facts=facts),),
            cached=True,
        )

    def put(self, key: str, record: StepRecord) -> None:
        if not record.completed:
            return  # a fault, or this machine's lack, may be gone next time
        self.grew = True
        names = (field.name for field in dataclasses.fields(record))
        fields = {name: getattr(record, name) for name in names if name != "environments"}
        write_cached_json(self._path(key), dumps([fields, record.environments[0].facts]))

    def _path(self, key: str) -> Path:
        return self._root / f"{key}.json"


def trim_steps(cache: Cache, budget: int, keep_others: float = OTHERS_SECONDS) -> None:
    """Drop the results that this version cannot use, and then the oldest beyond the budget."""
    for folder in cache.digest_folders("steps"):
        if folder.name != _FOLDER and time.time() - folder.stat().st_mtime >= keep_others:
            cache.discard(folder)
    files = [(f.stat(), f) for one in cache.digest_folders("steps") for f in one.glob("*.json")]
    for status, file in sorted(files, key=lambda pair: -pair[0].st_mtime):
        budget -= status.st_size
        if budget < 0:
            file.unlink(missing_ok=True)
