"""Pull an image, trying again after a failure that may pass."""

import re
import time

from docker.errors import APIError
from docker.utils import parse_repository_tag
from urllib3.exceptions import HTTPError

from tfmatrix.envs.docker.engine import ENGINE_ERRORS, PLATFORM, Engine, full_engine_disk
from tfmatrix.envs.index_settings import without_addresses
from tfmatrix.errors import Fault
from tfmatrix.worker.process.blame import says_disk_full

#: Seconds to wait before each further attempt.
PAUSES = (2, 10, 30)
# The registry has answered, or there is none, so waiting would change nothing.
_LASTING = re.compile(
    r"not found|manifest unknown|no matching manifest|denied|unauthorized|invalid reference"
    r"|no such host|connection refused"
)


def pull(engine: Engine, name: str, hint: str) -> None:
    for attempts, pause in enumerate((*PAUSES, None), 1):
        cause = _attempt(engine, name)
        if cause is None:
            return
        if says_disk_full(cause):
            raise full_engine_disk()
        if pause is None or _LASTING.search(cause):
            tries = f" in {attempts} attempts" if attempts > 1 else ""
            cause = without_addresses(cause)
            raise Fault(f"the image {name} could not be pulled{tries}: {cause}", hint)
        time.sleep(pause)


def _attempt(engine: Engine, name: str) -> str | None:
    """Return why the pull failed. Once it has begun, the engine says so only in its progress."""
    repository, tag = parse_repository_tag(name)
    try:
        progress = engine.client.api.pull(
            repository, tag or "latest", platform=PLATFORM, stream=True, decode=True
        )
        errors = [
            line.get("errorDetail", {}).get("message") or line.get("error") for line in progress
        ]
    except APIError as error:
        return str(error.explanation)
    except (*ENGINE_ERRORS, HTTPError) as error:
        return f"the engine's answer broke off ({type(error).__name__})"
    return next(filter(None, errors), None)
