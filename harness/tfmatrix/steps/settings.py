"""The options of steps as `check` takes them, each written STEP.OPTION=VALUE."""

from collections.abc import Iterable
from dataclasses import fields

from tfmatrix.errors import Invalid, suggest
from tfmatrix.jobs.step import Setting
from tfmatrix.steps.registry import STEPS

#: What each value of `--quantize` stands for.
QUANTIZING = {
    "dynamic": "tflite.quantize=true",
    "float16": "tflite.float16=true",
    "int8": "tflite.int8=true",
}
_FLAGS = {"true": True, "false": False}


def text_of(step: str, setting: Setting) -> str:
    return f"{step}.{setting.key}={str(setting.value).lower()}"


def check_setting(text: str) -> str:
    """The setting in its usual spelling."""
    return text_of(*_parsed(text))


def last_of_each(texts: Iterable[str]) -> list[str]:
    """A later value for an option replaces an earlier one."""
    return [*{text.partition("=")[0]: text for text in texts}.values()]


def by_step(texts: Iterable[str]) -> dict[str, dict[str, str | bool]]:
    found: dict[str, dict[str, str | bool]] = {}
    for step, setting in map(_parsed, texts):
        found.setdefault(step, {})[setting.key] = setting.value
    return found


def code_for(text: str) -> str:
    """How a user's own code applies a remedy's setting."""
    remedies = ((name, step.remedy) for name, step in STEPS.items() if step.remedy)
    return next((one.code for name, one in remedies if text_of(name, one) == text), text)


def _parsed(text: str) -> tuple[str, Setting]:
    name, _, value = (part.strip().lower() for part in text.partition("="))
    known = [f"{step.name}.{key}" for step in STEPS.values() for key in step.settable]
    if name not in known:
        raise Invalid(f"unknown setting '{name}'", suggest(name, known))
    step, _, key = name.partition(".")
    (field,) = (one for one in fields(STEPS[step].options) if one.name == key)
    values = {one: one for one in field.metadata.get("choices", ())} or _FLAGS
    if value not in values:
        raise Invalid(f"{name} cannot be '{value}'", f"Write {name}={'|'.join(values)}.")
    return step, Setting(key, values[value])
