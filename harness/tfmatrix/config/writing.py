"""Write a case file. Every command that makes a case comes here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from tfmatrix.config.document import unquoted
from tfmatrix.files import FORMAT
from tfmatrix.model.case import Requirements, StepOptions
from tfmatrix.model.variables import Variables, public, secret_names
from tfmatrix.worker.formats import MAIN_SIGNATURE
from tfmatrix.worker.messages import OutputRule


class _Dumper(yaml.SafeDumper):
    """Quotes each text that our reader would take for something else, such as `1e3`."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = None if isinstance(unquoted(data), str) else "'"
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


@dataclass(frozen=True, kw_only=True)
class CaseDraft:
    """What a case file is to say. A key that has its default is left out of the text."""

    title: str
    #: One of these two: `FILE.py:FUNCTION`, or the path of a model from the case's folder.
    model: str | None = None
    saved_model: str | None = None
    tags: Sequence[str] = ()
    signature: str = MAIN_SIGNATURE
    written_by: str | None = None
    ops: Sequence[str] = ()
    tolerance: float | None = None
    outputs: Mapping[str, OutputRule] = field(default_factory=dict)
    private: bool = False
    safe_mode: bool = True
    #: Its releases, packages, imports and public variables are written.
    requires: Requirements = field(default_factory=Requirements)
    steps: Sequence[str]
    options: Mapping[str, StepOptions] = field(default_factory=dict)
    #: Each has `inputs` and `outputs`, with its tensors as YAML spells them.
    calls: Sequence[Mapping[str, Any]]

    def text(self) -> str:
        needs = self.requires
        requires = {
            "tf": [span.text for span in needs.tf.spans],
            "packages": list(needs.extras.packages),
            "imports": list(needs.imports),
            "variables": public(needs.variables),
        }
        keys = {
            "format": FORMAT,
            "title": self.title,
            "model": self.model,
            "saved_model": self.saved_model,
            "tags": list(self.tags),
            "signature": None if self.signature == MAIN_SIGNATURE else self.signature,
            "written_by": self.written_by,
            "ops": list(self.ops),
            "tolerance": self.tolerance,
            "outputs": {key: _changed(rule) for key, rule in self.outputs.items()},
            "private": self.private or None,
            "safe_mode": None if self.safe_mode else False,
            "requires": _given(requires),
            "steps": list(self.steps),
            **{step: _changed(options) for step, options in self.options.items()},
            "calls": list(self.calls),
        }
        text = yaml.dump(
            _given(keys), Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=100
        )
        return "".join(f"# {line}\n" for line in left_out_variables(needs.variables)) + text


def left_out_variables(variables: Variables) -> list[str]:
    """What a case that we write must say of the private variables that it lacks."""
    return [
        f"The value of {name} is private, and is left out. If the case needs it, add it under "
        "`requires: variables`."
        for name in secret_names(variables)
    ]


def _given(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value not in (None, [], {})}


def _changed(settings: StepOptions | OutputRule) -> dict[str, Any]:
    usual = vars(type(settings)())
    return {key: value for key, value in vars(settings).items() if value != usual[key]}
