"""Take this machine out of logs and messages, which get published."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from tfmatrix.envs.cache import cache_root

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


def _replace(text: str, places: Mapping[str, str]) -> str:
    for path in sorted(places, key=len, reverse=True):
        if path != "/" and path in text:
            text = re.sub(rf"(?<![\w>]){re.escape(path)}(?![\w-])", places[path], text)
    return text
