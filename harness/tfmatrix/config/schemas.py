"""JSON Schemas of the files that people write, for editors. `nox -s schemas` runs this."""

import json
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from tfmatrix.config.case_schema import CaseFile, with_values_apart
from tfmatrix.config.document import plain
from tfmatrix.config.fields import (
    Choice,
    Flag,
    Shorthand,
    as_list,
    parse_runtime_sets,
    parse_runtime_terms,
)
from tfmatrix.config.project_schema import ProjectFile
from tfmatrix.runtimes.registry import LINES

_SCALAR = {"type": ["string", "number", "boolean"]}


class _AsWritten(GenerateJsonSchema):
    """Describes what our validators take, which is more than the types that they give."""

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        function, inner = schema["function"]["function"], self.generate_inner(schema["schema"])
        if isinstance(function, Choice):
            return {"enum": list(function.known)}
        if isinstance(function, Shorthand):
            short = self.resolve_ref_schema(inner)["properties"][function.key]
            return {"anyOf": [inner, short]}
        if isinstance(function, Flag):
            return {"anyOf": [inner, {"enum": [function.key]}]}
        if function is with_values_apart:
            releases = self.resolve_ref_schema(inner)["properties"]["tf"]
            return {"type": "object", "properties": {"tf": releases}}
        if function is as_list:
            return {"anyOf": [inner, inner.get("items", {})]}
        return inner if function is plain or hasattr(function, "__self__") else dict(_SCALAR)

    def function_plain_schema(self, schema: Any) -> JsonSchemaValue:
        several = {"anyOf": [_SCALAR, {"type": "array", "items": _SCALAR}]}
        if schema["function"]["function"] not in (parse_runtime_terms, parse_runtime_sets):
            return super().function_plain_schema(schema)
        by_name = {"properties": dict.fromkeys(LINES, several), "additionalProperties": False}
        return {"anyOf": [{"type": "object", **by_name}, *several["anyOf"]]}

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schemas() -> dict[str, str]:
    return {
        name: json.dumps(
            {"$schema": _AsWritten.schema_dialect}
            | model.model_json_schema(schema_generator=_AsWritten),
            indent=1,
        )
        + "\n"
        for name, model in (("case.json", CaseFile), ("settings.json", ProjectFile))
    }


if __name__ == "__main__":
    for name, text in schemas().items():
        Path("schemas", name).write_text(text)
