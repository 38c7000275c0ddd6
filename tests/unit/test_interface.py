"""Everything that a program or a stored file may rely on, pinned a line each in `interface.txt`."""

import dataclasses
import json
import re
from pathlib import Path

import click
import pytest
import yaml
from tfmatrix import pytest_plugin
from tfmatrix.cli import main
from tfmatrix.config.project import load_project
from tfmatrix.config.schemas import schemas
from tfmatrix.envs.installed import Stamp
from tfmatrix.errors import Exit
from tfmatrix.results.answers import CheckAnswer
from tfmatrix.results.changes import Boundary, Diff
from tfmatrix.results.explanation import Explanation
from tfmatrix.results.findings import Findings
from tfmatrix.results.history import History
from tfmatrix.results.inspection import Inspection, Inspections
from tfmatrix.results.ledger import Ledger
from tfmatrix.results.plans import Plan
from tfmatrix.results.stored import Matrix
from tfmatrix.steps.registry import STEPS

ROOT = Path(__file__).resolve().parents[2]
PINNED = Path(__file__).with_name("interface.txt")
WRITTEN = {
    "matrix.json": Matrix,
    "plan.json": Plan,
    "backports.json": Ledger,
    "history.json": History,
    "check --json": CheckAnswer,
    "diff --json": Diff,
    "bisect --json boundaries": Boundary,
    "explain --json": Explanation,
    "hunt --json": Findings,
    "inspect --json": Inspection,
    "inspect TREE --json": Inspections,
}


def commands(command, name):
    yield name
    for param in command.params:
        words = [*param.opts] if isinstance(param, click.Option) else [f"<{param.name}>"]
        traits = {
            "flag": getattr(param, "is_flag", False),
            "many": param.multiple or param.nargs != 1,
            "required": param.required,
        }
        for word in words:
            yield " ".join([name, word, *filter(traits.get, traits)])
            yield from (
                f"{name} {word} = {choice}" for choice in getattr(param.type, "choices", ())
            )
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from commands(command.get_command(context, inner), f"{name} {inner}")


def keys(schema, root, name):
    """Each key, each type that it may have, and each word of an enumeration."""
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    yield from (f"{name} = {word}" for word in schema.get("enum", ()))
    if schema.get("type") in ("string", "integer", "number", "boolean") and "enum" not in schema:
        yield f"{name}: {schema['type']}"
    for inner in (
        *schema.get("anyOf", ()),
        schema.get("items"),
        schema.get("additionalProperties"),
    ):
        if isinstance(inner, dict):
            yield from keys(inner, root, name)
    for key, inner in schema.get("properties", {}).items():
        yield from set(keys(inner, root, f"{name} {key}")) or [f"{name} {key}"]


def interface():
    yield from commands(main, "tfmatrix")
    yield from (f"exit {code.value} {code.name}" for code in Exit)
    yield from (f"step {name} {phase}" for name, step in STEPS.items() for phase in step.phases)
    for name, model in WRITTEN.items():
        schema = model.model_json_schema(mode="serialization")
        yield from keys(schema, schema, name)
    for name, text in zip(("case", "matrix.yaml"), schemas().values(), strict=True):
        yield from keys(json.loads(text), json.loads(text), name)
    yield from (f"envs --json environments {field.name}" for field in dataclasses.fields(Stamp))
    parser = pytest.Parser(_ispytest=True)
    pytest_plugin.pytest_addoption(parser)
    yield from (
        f"pytest {n}" for option in parser.getgroup("tfmatrix").options for n in option.names()
    )
    yield from (
        f"action {name}" for name in yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]
    )
    project = load_project(ROOT)
    for kind in ("devices", "toolchains"):
        yield from (f"{kind} {name}" for name in getattr(project, kind))
    for file in set(ROOT.glob("harness/**/*.py")) - set(
        ROOT.glob("harness/tfmatrix/worker/**/*.py")
    ):
        yield from re.findall(r'environ\.get\("(TFMATRIX_\w+)', file.read_text())


def test_the_interface_changes_only_on_purpose():
    """Running this module rewrites the file. A line that leaves it needs an upgrade step."""
    assert set(PINNED.read_text().splitlines()) ^ set(interface()) == set()


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(set(interface()))))
