"""Field types that both schemas use, and pydantic's complaints put into our words."""

import difflib
import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from tfmatrix.config.document import Document, Scalar, plain
from tfmatrix.errors import BadInput, Invalid, Problem, suggest
from tfmatrix.files import FORMAT
from tfmatrix.model.versions import (
    RuntimeSet,
    RuntimeTerms,
    Term,
    VersionSet,
    parse_set,
    parse_terms,
)
from tfmatrix.runtimes.registry import parse_runtimes
from tfmatrix.steps.registry import STEPS
from tfmatrix.steps.settings import check_setting as check_setting

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


class Section(BaseModel):
    """The base of every mapping in a file that people write."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        """A key left blank is a key left out. An unknown key keeps the known ones, for a hint."""
        if not isinstance(data, dict):
            return {} if _blank(data) else data
        known = _keys(cls)
        return {
            key: value if key in known else _UnknownKey(key, known)
            for key, value in data.items()
            if key not in known or not _blank(value)
        }


@functools.cache
def _keys(section: type[Section]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]


class _UnknownKey(NamedTuple):
    key: str
    known: list[str]


def _blank(value: Any) -> bool:
    return isinstance(value, Scalar) and value.value is None


def as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise Invalid(
            "expected a single value here", "Put it in quotes if it has ': ' or brackets."
        )
    return value.text if isinstance(value, Scalar) else str(value)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Choice:
    """A validator that takes one of some words, in any letter case."""

    def __init__(self, what: str, known: Iterable[str]) -> None:
        self.what, self.known = what, tuple(known)

    def __call__(self, value: Any) -> str:
        word = as_text(value).strip().lower()
        if word not in self.known:
            raise Invalid(f"unknown {self.what} '{as_text(value)}'", suggest(word, self.known))
        return word


@dataclass(frozen=True)
class Shorthand:
    """Lets a section be written as the value of its main key."""

    key: str

    def __call__(self, value: Any) -> Any:
        return value if isinstance(value, dict) else {self.key: value}


@dataclass(frozen=True)
class Flag:
    """Lets a section be written as the bare name of a key that is then true."""

    key: str

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return value
        if as_text(value).strip().lower() != self.key:
            raise Invalid(f"expected '{self.key}' or a mapping here, not '{as_text(value)}'")
        return {self.key: True}


def matching(pattern: str, what: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise Invalid(f"this is not {what}")
        return text

    return check


def _quantity(what: str, units: dict[str, float], example: str) -> Callable[[Any], float]:
    def parse(value: Any) -> float:
        found = re.fullmatch(r"(\d+(?:\.\d*)?(?:e\+?\d)?)\s*([a-z]*)", as_text(value).lower())
        if not found or found[2] not in units or not 0 < float(found[1]) < 1e15:
            raise Invalid(f"'{as_text(value)}' is not {what}", f"Write it like {example}.")
        return float(found[1]) * units[found[2]]

    return parse


_SIZES = {
    prefix + suffix: float(1024**power)
    for power, prefix in enumerate("kmgt", 1)
    for suffix in ("", "b", "ib")
}
parse_size = _quantity("a size", _SIZES, "500MB or 8GB")
_seconds = _quantity("a time", {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}, "90s or 10m")


def _format(value: Any) -> int:
    if as_text(value) != str(FORMAT):
        raise Invalid(
            f"this file has format {as_text(value)}, and this tfmatrix reads format {FORMAT}",
            "Upgrade tfmatrix.",
        )
    return FORMAT


def check_python(value: Any) -> str:
    found = re.fullmatch(r"3\.(\d+)", as_text(value))
    if not found or int(found[1]) < 7:
        raise Invalid(f"'{as_text(value)}' is not a Python minor from 3.7", "Write it like 3.11.")
    return found[0]


def check_requirement(text: str) -> str:
    if re.fullmatch(r"[a-z]+(-[a-z]+)*==\d+(\.\d+)*", text):
        return text  # the parser is slow to import, and the built-in settings do not need it
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        address = Requirement(text.replace("{minor}", "1.0").replace("{version}", "1.0.0")).url
    except InvalidRequirement:
        raise Invalid(f"'{text}' is not a requirement", "Write it like numpy==1.26.4.") from None
    if address:
        raise Invalid("a package must come from the index, since locks hold no addresses")
    return text


def check_variables(variables: dict[str, str]) -> dict[str, str]:
    for name, value in variables.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or "\0" in value:
            raise Invalid(f"'{name}' is not a valid environment variable")
        if name in ("PYTHONHASHSEED", "PYTHONPATH", "PYTHONHOME", "HOME", "TMPDIR"):
            raise Invalid(f"{name} is set by tfmatrix itself")
    return variables


def _path(text: str) -> str:
    parts = text.encode("utf-8", "replace").split(b"/")
    if "\0" in text or len(text) > 1000 or max(map(len, parts)) > 255:
        raise Invalid("no file can have this name")
    if re.match(r"[A-Za-z]:(\\|/.*\.py|/.*/)|\\\\\w", text):
        hint = "Write the path relative to this file, with forward slashes."
        raise Invalid(f"'{text}' is a Windows path", hint)
    return text


def _day(value: Any) -> date:
    try:
        return date.fromisoformat(as_text(value))
    except ValueError:
        raise Invalid(f"'{as_text(value)}' is not a date", "Write it like 2023-02-25.") from None


def check_as_of(text: str) -> str:
    if text.lower() in ("today", "release"):
        return text.lower()
    try:
        return str(date.fromisoformat(text))
    except ValueError:
        raise Invalid(f"'{text}' is not a day", "Write today, release or 2026-11-23.") from None


def check_function(text: str) -> str:
    if not re.fullmatch(r"[^\0]+\.py:[^\W\d]\w*", text):
        raise Invalid(f"'{text}' is not FILE.py:FUNCTION", "Write it like model.py:build.")
    return text


Many = Annotated[tuple[T, ...], BeforeValidator(as_list)]
Plain = Annotated[T, BeforeValidator(plain)]


def parse_pixels(value: Any) -> tuple[float, float]:
    text = "..".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
    number = r"\s*(-?\d{1,9}(?:\.\d{1,20})?)\s*"
    found = re.fullmatch(rf"{number}\.\.{number}", text)
    if not found or float(found[1]) >= float(found[2]):
        raise Invalid(f"'{text:.40}' is not a range such as 0..1, -1..1 or 0..255")
    return float(found[1]), float(found[2])


Text = Annotated[str, BeforeValidator(as_text)]
PathName = Annotated[Text, AfterValidator(_path)]
Format = Annotated[int, BeforeValidator(_format)]
StepName = Annotated[str, BeforeValidator(Choice("step", STEPS))]
Size = Annotated[int, BeforeValidator(lambda value: int(parse_size(value)))]
Seconds = Annotated[float, BeforeValidator(_seconds)]
Python = Annotated[str, BeforeValidator(check_python)]
Package = Annotated[Text, AfterValidator(check_requirement)]
Variables = Annotated[dict[str, Text], AfterValidator(check_variables)]
Day = Annotated[date, BeforeValidator(_day)]
Pixels = Annotated[tuple[float, float], PlainValidator(parse_pixels, json_schema_input_type=str)]
Tolerance = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(plain)]
Versions = Annotated[VersionSet, PlainValidator(lambda v: parse_set(map(as_text, as_list(v))))]
Terms = Annotated[tuple[Term, ...], PlainValidator(lambda v: parse_terms(map(as_text, as_list(v))))]


def parse_runtime_terms(value: Any) -> RuntimeTerms:
    """Take a mapping from names to releases, or NAME=RELEASES as the command line does."""
    if not isinstance(value, dict):
        return parse_runtimes(map(as_text, as_list(value)))
    return parse_runtimes(f"{k}={','.join(map(as_text, as_list(v)))}" for k, v in value.items())


def parse_runtime_sets(value: Any) -> dict[str, RuntimeSet]:
    sets = {}
    for name, terms in parse_runtime_terms(value).items():
        texts = [term.text for term in terms if not isinstance(term, str)]
        names = frozenset(term for term in terms if isinstance(term, str))
        sets[name] = RuntimeSet(names, parse_set(texts).spans if texts else ())
    return sets


Runtimes = Annotated[RuntimeTerms, PlainValidator(parse_runtime_terms)]
RuntimeSets = Annotated[dict[str, RuntimeSet], PlainValidator(parse_runtime_sets)]


def validate(schema: type[M], document: Document) -> M:
    try:
        return schema.model_validate(document.data)
    except ValidationError as error:
        details = error.errors()
    # Another format may have other keys, and they are no mistakes.
    details = [detail for detail in details if detail["loc"] == ("format",)] or details
    # A misspelt key is one mistake, not an unknown key and a missing one.
    meant = {
        (*detail["loc"][:-1], key)
        for detail in details
        if isinstance(unknown := detail["input"], _UnknownKey)
        for key in difflib.get_close_matches(unknown.key.lower(), unknown.known, n=1)
    }
    problems = [
        _problem(detail, document)
        for detail in details
        if detail["type"] != "missing" or detail["loc"] not in meant
    ]
    raise BadInput(*sorted(problems, key=lambda problem: int(problem.where.rpartition(":")[2])))


def _problem(detail: ErrorDetails, document: Document) -> Problem:
    location, kind = detail["loc"], detail["type"]
    key = next((part for part in reversed(location) if isinstance(part, str)), None)
    if kind == "extra_forbidden":
        return document.problem(location, f"unknown key '{key}'", suggest(*detail["input"]))
    if kind == "missing":
        return document.problem(location, f"the key '{key}' is missing")
    error = detail.get("ctx", {}).get("error")
    if isinstance(error, Invalid):
        return document.problem(location, str(error), error.hint)
    cause = detail["msg"].replace("Input should", "should")
    if kind in ("model_type", "dict_type"):
        cause = "should be a mapping of keys to values"
    return document.problem(location, f"'{key}' {cause}" if key else f"the file {cause}")
