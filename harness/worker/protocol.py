"""What the host and the worker say to each other: one JSON object a line.

Host to worker: `job`, `kill`. Worker to host: `ready`, `started`, `phase`, `usage`, `result`,
`exit`. The host always ships the worker that it talks to, so the two cannot differ in version.
"""

from __future__ import annotations

import json
from typing import Any

# Tells a message from anything that an image's start-up scripts print before the worker runs.
MARK = b"@tfmatrix "


def encode(kind: str, **fields: Any) -> bytes:
    return b"\n" + MARK + json.dumps({"kind": kind, **fields}).encode("ascii") + b"\n"


class Decoder:
    """Turns a stream, cut anywhere, back into messages."""

    def __init__(self) -> None:
        self._pending = b""

    def feed(self, data: bytes) -> list[dict[str, Any]]:
        *lines, self._pending = (self._pending + data).split(b"\n")
        return [json.loads(line[len(MARK) :]) for line in lines if line.startswith(MARK)]
