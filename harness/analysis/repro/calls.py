"""Read back the calls that the worker settled, with every value in place."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from harness.formats.npy import read_npy
from harness.run.attempt import Attempt


def plain_calls(attempt: Attempt) -> list[dict[str, Any]]:
    """Each tensor as its dtype, its shape and its values in a flat list."""
    folder = attempt.runner.store.folder(attempt.calls().folder)
    return [
        {
            side: {k: _plain(v, folder) for k, v in call[side].items()}
            for side in ("inputs", "outputs")
        }
        for call in json.loads((folder / "calls.json").read_text())
    ]


def _plain(value: dict[str, Any], folder: Path) -> dict[str, Any]:
    if "file" not in value:
        return value
    return {**value, "values": read_npy((folder / value["file"]).read_bytes())[1]}
