"""Fetch the files that a case names by address and hash. Workers have no network."""

import hashlib
from pathlib import Path

from tfmatrix.envs.index import TIMEOUT_SECONDS
from tfmatrix.envs.index_settings import read_settings
from tfmatrix.errors import Fault
from tfmatrix.model.case import Download

MAX_BYTES = 64 << 30


def fetch(download: Download, folder: Path) -> None:
    import requests

    from tfmatrix.envs.http import http_session

    target, seen, size = folder / download.name, hashlib.sha256(), 0
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with (
            http_session(read_settings()) as session,
            session.get(download.url, stream=True, timeout=TIMEOUT_SECONDS) as reply,
            target.open("wb") as file,
        ):
            reply.raise_for_status()
            for piece in reply.iter_content(1 << 20):
                seen.update(piece)
                if (size := size + file.write(piece)) > MAX_BYTES:
                    raise Fault(f"the download {download.name} is over {MAX_BYTES >> 30} GB")
    except requests.RequestException as error:
        # Not the exception's own text, which holds the address and so any token in it.
        refusal = error.response
        cause = type(error).__name__ if refusal is None else f"HTTP {refusal.status_code}"
        raise Fault(f"cannot download {download.name} ({cause})") from None
    if seen.hexdigest() != download.sha256:
        raise Fault(f"the download {download.name} has the hash {seen.hexdigest()}, not the case's")
