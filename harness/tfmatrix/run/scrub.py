"""Take this machine and the user's secrets out of logs and messages, which get published."""

import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tfmatrix.envs.cache import cache_root
from tfmatrix.logs import tidy
from tfmatrix.model.records import StepRecord
from tfmatrix.model.variables import Variables, without_secrets
from tfmatrix.worker.messages import Explored, OutputResult

_LIBRARIES = re.compile(
    r"(?<![^\s'\"(=\[])/[^\s'\"]*?/lib(?:64)?/python3[.\d]*/((?:site|dist)-packages/)?"
)
_HOST = re.compile(r"(binary running on |hostname: |for host: |on this host \()[\w-]+(\.[\w-]+)*")


def scrub(text: str, places: Mapping[str, str] | None = None) -> str:
    """Replace this machine's paths and name. `places` gives some folders names of their own."""
    own = {
        tempfile.gettempdir(): "<tmp>",
        os.path.expanduser("~"): "<home>",
        str(Path.cwd()): ".",
        str(cache_root()): "<cache>",
    }
    text = _replace(text, places or {})
    text = re.sub(re.escape(f"{cache_root()}/") + r"\S*?/site-packages/", "", text)
    text = _LIBRARIES.sub(lambda found: "" if found[1] else "<python>/", text)
    return _HOST.sub(r"\1<host>", _replace(text, own))


def scrubbed(record: StepRecord, places: Mapping[str, str], variables: Variables) -> StepRecord:
    """Scrub every text of a job's record. An output may hold a path too."""

    def clean(text: str) -> str:
        return scrub(without_secrets(text, variables), places)

    def tidied(data: Any) -> Any:
        if isinstance(data, dict):
            return {key: tidied(value) for key, value in data.items()}
        return tidy(clean(data)) if type(data) is str else data

    outputs = {key: OutputResult(**tidied(vars(one))) for key, one in record.outputs.items()}
    found = record.found
    if isinstance(found, Explored):
        found = replace(found, warm_up_error=tidied(found.warm_up_error))
    message, log = clean(record.message), clean(record.log)
    return replace(record, message=message, log=log, outputs=outputs, found=found)


def _replace(text: str, places: Mapping[str, str]) -> str:
    for path in sorted(places, key=len, reverse=True):
        if path != "/" and path in text:
            text = re.sub(rf"(?<![\w>]){re.escape(path)}(?![\w-])", places[path], text)
    return text
