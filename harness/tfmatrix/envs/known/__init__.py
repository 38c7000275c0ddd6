"""The upload times and locks of the releases that this version of tfmatrix knows.

With them, a known release gets the same environment from any package index, and nothing is
resolved. `nox -s known` writes the files.
"""

import functools
import gzip
import json
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

from packaging.version import Version

#: By distribution and version, when its last Linux x86-64 wheel was uploaded.
TIMES = Path(__file__).with_name("times.json")
#: By `lock_name`, the pins of each lock.
LOCKS = Path(__file__).with_name("locks.json")
#: By pin, the hashes of its files. Most pins are in many locks. One that gained files between
#: two locks has a second entry, which ends in `#1`.
HASHES = Path(__file__).with_name("hashes.json.gz")


@functools.cache
def _read(path: Path) -> Any:
    data = path.read_bytes()
    return json.loads(gzip.decompress(data) if path is HASHES else data)


def upload_time(distribution: str, version: str) -> datetime | None:
    text = _read(TIMES).get(distribution, {}).get(version)
    return datetime.fromisoformat(text) if text else None


def release_before(version: Version) -> Version | None:
    """The TensorFlow release, or candidate, just before one that is known."""
    line = _tensorflow_releases()
    return line[line.index(version) - 1] if version in line[1:] else None


@functools.cache
def _tensorflow_releases() -> list[Version]:
    times = _read(TIMES)
    return sorted(
        {Version(v) for name in times if name.startswith("tensorflow") for v in times[name]}
    )


def lock_name(asked: Sequence[str], python: str, day: date | None) -> str:
    return f"{' '.join(asked)} | Python {python} | {day}"


def pins(asked: Sequence[str], python: str, day: date | None) -> str | None:
    """What uv resolved for these requirements and options, as a requirements file."""
    found = _read(LOCKS).get(lock_name(asked, python, day))
    if found is None:
        return None
    entries = ([pin.partition("#")[0], *_read(HASHES)[pin]] for pin in found.split())
    return "".join(" \\\n    --hash=".join(entry) + "\n" for entry in entries)


def pins_of_the_day(python: str, day: date | None) -> str:
    """The versions that were current on a day, as far as a known lock of that day tells."""
    names = [name for name in _read(LOCKS) if name.endswith(f" | {day}")]
    best = max(names, key=lambda name: f"| Python {python} |" in name, default=None)
    return "".join(f"{pin.partition('#')[0]}\n" for pin in _read(LOCKS).get(best, "").split())
