"""What all the stored formats share."""

import functools
from datetime import UTC, datetime
from typing import Annotated

from packaging.version import Version
from pydantic import AfterValidator, BaseModel, ConfigDict


@functools.cache
def _version(text: str) -> str:
    Version(text)
    return text


@functools.lru_cache(1024)
def _iso_time(text: str) -> str:
    datetime.fromisoformat(text)
    return text


ReleaseName = Annotated[str, AfterValidator(_version)]


Moment = Annotated[str, AfterValidator(_iso_time)]


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


class Stored(BaseModel):
    """The base of the records that are written to files."""

    model_config = ConfigDict(frozen=True, defer_build=True)
