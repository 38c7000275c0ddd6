"""Read YAML as people write it, remembering each value's line and each scalar as typed."""

import codecs
import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tfmatrix.errors import BadInput, Problem, suggest
from tfmatrix.files import shown

MAX_BYTES = 16 << 20
MAX_DEPTH = 64
MAX_VALUES = 1_000_000  # counted with aliases expanded
_MOST_PROBLEMS = 100

Location = tuple[str | int, ...]

# Not the safe loader, which would spend its time guessing the types of scalars: we do that.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TOO_DEEP = f"nested more than {MAX_DEPTH} deep"
_WORDS: dict[str, Any] = {
    **dict.fromkeys(("true", "yes", "on"), True),
    **dict.fromkeys(("false", "no", "off"), False),
    **dict.fromkeys(("", "~", "null"), None),
    **dict.fromkeys((".inf", "+.inf"), float("inf")),
    "-.inf": float("-inf"),
    ".nan": float("nan"),
}
_INTEGER = re.compile(r"[-+]?\d+(_\d{3})*")
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")


class TooLarge(BadInput):
    """A file is past a limit, though it may be valid YAML."""


@dataclass(frozen=True)
class Scalar:
    """An unquoted number, truth value or null. Only its field knows whether `2.10` is text."""

    text: str
    value: Any


@dataclass
class Document:
    """The data of a YAML file, with the line of each value."""

    path: Path
    data: Any = None
    lines: dict[Location, int] = field(default_factory=dict)

    def where(self, *location: str | int) -> str:
        while location and location not in self.lines:
            location = location[:-1]
        return f"{self._name}:{self.lines.get(location, 1)}"

    @functools.cached_property
    def _name(self) -> str:
        return shown(self.path)

    def problem(self, location: Location, cause: str, hint: str = "") -> Problem:
        return Problem(cause, hint, self.where(*location))


class Problems(list[Problem]):
    """Collects what is wrong in one document, so that all of it is reported at once."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def complain(self, location: Location, cause: str, hint: str = "") -> None:
        self.append(self.document.problem(location, cause, hint))

    def check_names(
        self, location: Location, what: str, names: Iterable[str], known: Iterable[str]
    ) -> None:
        for name in names:
            if name not in known:
                self.complain(location, f"unknown {what} '{name}'", suggest(name, known))


def plain(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: plain(value) for key, value in data.items()}
    if isinstance(data, list):
        return [plain(item) for item in data]
    return data.value if isinstance(data, Scalar) else data


def encoding_of(raw: bytes) -> str:
    """A codec that keeps any byte-order mark as a character, so that text encodes back exactly."""
    if raw.startswith(codecs.BOM_UTF16_LE) or raw[1:2] == b"\0":
        return "utf-16-le"
    if raw.startswith(codecs.BOM_UTF16_BE) or raw[:1] == b"\0":
        return "utf-16-be"
    return "utf-8"


def read_document(path: Path) -> Document:
    document = Document(path)
    text = _read_text(path).removeprefix("\ufeff")
    try:
        _check_size(text, path)
        node = yaml.compose(text, _Loader)
    except yaml.YAMLError as error:
        raise BadInput(_syntax_problem(error, text, path)) from None
    if node is None:
        raise BadInput(document.problem((), "the file is empty"))
    builder = _Builder(document)
    document.data = builder.build(node, ())
    if builder.problems:
        raise BadInput(*builder.problems)
    return document


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(1 << 16)  # asking for the whole limit at once would allocate it
            raw += file.read(MAX_BYTES) if len(raw) == 1 << 16 else b""
    except OSError as error:
        raise BadInput(Problem(f"cannot be read: {error.strerror}", where=shown(path))) from None
    if len(raw) > MAX_BYTES:
        raise TooLarge(Problem(f"is larger than {MAX_BYTES >> 20} MB", where=shown(path)))
    try:
        return raw.decode(encoding_of(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        where = f"{shown(path)}:{line}"
        raise BadInput(Problem("is not UTF-8 text", "Save the file as UTF-8.", where)) from None


def _check_size(text: str, path: Path) -> None:
    """Refuse a file that is too large or deep, before libyaml's composer overflows its stack."""
    if len(text) < 1 << 16 and "&" not in text and sum(map(text.count, "[{-:?")) < 500:
        return  # too little to do harm, and the builder checks the depth too
    values = letters = 0
    opened: list[tuple[str | None, int, int]] = []
    anchored: dict[str | None, tuple[int, int]] = {}
    event: Any
    for event in yaml.parse(text, _Loader):
        cause = None
        if isinstance(event, yaml.ScalarEvent):
            values, letters = values + 1, letters + len(event.value)
            anchored[event.anchor] = 1, len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, letters))
            values, cause = values + 1, _TOO_DEEP if len(opened) > MAX_DEPTH else None
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, letters_before = opened.pop()
            anchored[anchor] = values - values_before, letters - letters_before
        elif isinstance(event, yaml.AliasEvent):
            more = anchored.get(event.anchor, (0, 0))
            values, letters = values + more[0], letters + more[1]
            cause = _TOO_DEEP if any(event.anchor == outer for outer, *_ in opened) else None
        if values > MAX_VALUES or letters > MAX_BYTES:
            limits = f"{MAX_VALUES} values or {MAX_BYTES >> 20} MB"
            cause = f"with its aliases expanded, the file has over {limits}"
        if cause:
            raise TooLarge(Problem(cause, where=f"{shown(path)}:{event.start_mark.line + 1}"))


def _syntax_problem(error: yaml.YAMLError, text: str, path: Path) -> Problem:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        line = text.encode().count(b"\n", 0, getattr(error, "position", 0)) + 1
        return Problem("a control character is not allowed in YAML", where=f"{shown(path)}:{line}")
    lines = text.splitlines()
    number = min(mark.line, len(lines) - 1)
    where = f"{shown(path)}:{number + 1}"
    if re.match(r" *\t", lines[number]):
        return Problem("a tab is used to indent", "Indent with spaces.", where)
    cause = str(getattr(error, "problem", ""))
    context, start = getattr(error, "context", None), getattr(error, "context_mark", None)
    if context and start:
        cause += f" ({context}, from line {start.line + 1})"
    hint = "Put a value that contains ': ' in quotes." if "mapping values" in cause else ""
    return Problem(f"not valid YAML: {cause}", hint, where)


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.problems: list[Problem] = []

    def build(self, node: yaml.Node, location: Location) -> Any:
        self._check_depth(node, len(location))
        if len(location) <= 6:  # deeper than that lie only the items of tensors
            self.document.lines.setdefault(location, node.start_mark.line + 1)
        if node.tag == "tag:yaml.org,2002:str" and isinstance(node, yaml.ScalarNode):
            return node.value if node.style else unquoted(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, (*location, i)) for i, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            built = {}
            for name, (key, value) in self._entries(node, len(location)).items():
                self.document.lines[(*location, name)] = key.start_mark.line + 1
                built[name] = self.build(value, (*location, name))
            return built
        if node.tag == "tag:yaml.org,2002:binary":
            return {"base64": "".join(node.value.split())}
        if not node.tag.startswith("tag:yaml.org,2002:") or "python/" in node.tag:
            self._complain(node, f"unknown tag '{node.tag}'")
        assert isinstance(node, yaml.ScalarNode)
        return node.value if node.style else unquoted(node.value)

    def _entries(self, node: yaml.Node, depth: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        self._check_depth(node, depth)
        sources: list[dict[str, tuple[yaml.Node, yaml.Node]]] = []
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                self._complain(key, "a key must be a name")
            elif key.value == "<<" and not key.style:
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if isinstance(source, yaml.MappingNode):
                        sources.append(self._entries(source, depth + 1))
                    else:
                        self._complain(key, "only a mapping can be merged with <<")
            elif key.value in own:
                first = own[key.value][0].start_mark.line + 1
                self._complain(key, f"duplicate key '{key.value}'", f"It is on line {first} too.")
            else:
                own[key.value] = key, value
        if not sources:
            return own
        return {name: entry for some in (*reversed(sources), own) for name, entry in some.items()}

    def _check_depth(self, node: yaml.Node, depth: int) -> None:
        if depth > MAX_DEPTH:  # aliases can nest what is flat as written
            self._complain(node, _TOO_DEEP)
            raise TooLarge(*self.problems)

    def _complain(self, node: yaml.Node, cause: str, hint: str = "") -> None:
        where = f"{shown(self.document.path)}:{node.start_mark.line + 1}"
        self.problems.append(Problem(cause, hint, where))
        if len(self.problems) == _MOST_PROBLEMS:
            raise BadInput(*self.problems)


@functools.lru_cache(1024)
def unquoted(text: str) -> str | Scalar:
    if len(text) > 300:  # no number, and slow to tell from one
        return text
    word = text.lower()
    if word in _WORDS:
        return Scalar(text, _WORDS[word])
    if _INTEGER.fullmatch(word):
        return Scalar(text, int(word))
    if re.fullmatch(r"0x[0-9a-f]+", word):
        return Scalar(text, int(word, 16))
    return Scalar(text, float(word)) if _FLOAT.fullmatch(word) else text
