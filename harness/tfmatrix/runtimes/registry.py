"""The registry of runtimes, and how the releases of those with wheels of their own are named."""

import pkgutil
import re
from collections.abc import Iterable

from tfmatrix.errors import Invalid, suggest
from tfmatrix.model.release import KERAS, WRITER_KERAS
from tfmatrix.model.versions import OwnBuild, RuntimeTerms, Span, parse_terms
from tfmatrix.runtimes.runtime import Runtime

#: Each is a module of this package and a name in it, in the order in which a cell runs them.
_REGISTERED = (
    "tensorflow:LOAD",
    "tensorflow:SESSION",
    "tensorflow:C_API",
    "tensorflow:KERAS_LOAD",
    "training:TRAINING",
    "tensorflow:GRADIENT",
    "tensorflow:RESAVING",
    "tensorflow:JIT_COMPILE",
    "iree:RUNTIME",
    "tflite:CONVERTED",
    "tflite:LOAD",
    "onnxruntime:RUNTIME",
    "openvino:RUNTIME",
    "tensorflow:CUSTOM",
)
RUNTIMES: dict[str, Runtime] = {
    runtime.name: runtime
    for runtime in (pkgutil.resolve_name(f"{__package__}.{name}") for name in _REGISTERED)
}
#: The runtimes whose releases have environments of their own.
TOOL_LINES = {runtime.line.name: runtime.line for runtime in RUNTIMES.values() if runtime.line}
#: What `--runtime` can name.
LINES = TOOL_LINES | {line.name: line for line in (KERAS, WRITER_KERAS)}


def line_title(name: str) -> str:
    """Stored results may name a runtime that this version does not know."""
    return LINES[name].title if name in LINES else name


def parse_runtimes(texts: Iterable[str]) -> dict[str, tuple[Span | str, ...]]:
    """Read texts of the form NAME=RELEASES."""
    found: dict[str, tuple[Span | str, ...]] = {}
    for text in texts:
        name, equals, releases = text.partition("=")
        name = name.strip().lower()
        if not equals:
            raise Invalid(f"'{text}' is not NAME=RELEASES", f"Write {min(LINES)}=latest.")
        if name not in LINES:
            raise Invalid(f"unknown runtime '{name}'", suggest(name, LINES))
        pieces = [piece.strip() for piece in releases.split(",") if piece.strip()] or [""]
        found[name] = (*found.get(name, ()), *(_release(name, piece) for piece in pieces))
    return found


def runtime_texts(terms: RuntimeTerms) -> tuple[str, ...]:
    """The texts that `parse_runtimes` reads these terms from."""
    pairs = ((name, term) for name, some in terms.items() for term in some)
    return tuple(f"{name}={term if isinstance(term, str) else term.text}" for name, term in pairs)


def _release(runtime: str, text: str) -> Span | str:
    try:
        (term,) = parse_terms([text])
    except Invalid:
        if re.fullmatch(r"\w+([.-]\w+)*", text):  # only the project knows its toolchains
            return text
        raise
    if isinstance(term, OwnBuild) or "nightly" in (term.low, term.high):
        cause = f"'{term.text}' is not a published release of {LINES[runtime].title}"
        raise Invalid(cause, "Name a version, a range or latest.")
    return term
