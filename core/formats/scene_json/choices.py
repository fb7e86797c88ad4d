"""Annotations for the words and the types that a file chooses among. Both match in any letter case."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from core.formats.scene_json.entry import Entry


class AnyCase:
    """Annotates a `Literal` of lower-case words, which a file may then spell in any case."""

    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(
            lambda value: value.lower() if isinstance(value, str) else value, handler(source)
        )

    @staticmethod
    def __get_pydantic_json_schema__(schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        return _any_case(*handler(schema)["enum"])


@dataclass(frozen=True, eq=False)
class ByType:
    """Annotates a value that `KeyChecker.typed_entry` checks later, so that the JSON Schema has its keys."""

    models: Mapping[str, type[Entry]]

    def __get_pydantic_json_schema__(self, _: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        cases = [
            {"if": _with_type({"pattern": _pattern(name)}), "then": _reference(model, handler)}
            for name, model in self.models.items()
        ]
        return {"type": "object", **_with_type(_any_case(*self.models)), "allOf": cases}


class ChangesByType(ByType):
    """Annotates changes to a value of any of those types, which may have the keys of them all."""

    def __get_pydantic_json_schema__(self, _: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        keys: JsonSchemaValue = {}
        for model in self.models.values():
            keys |= handler.resolve_ref_schema(_reference(model, handler))["properties"]
        keys = {key: {k: v for k, v in value.items() if k != "default"} for key, value in keys.items()}
        keys["TYPE"] = _any_case(*self.models)
        return {"type": "object", "properties": keys, "additionalProperties": False}


def _reference(model: type[Entry], handler: GetJsonSchemaHandler) -> JsonSchemaValue:
    """As a union of one, since some releases of pydantic would spell a bare model out in place."""
    return handler(core_schema.union_schema([model.__pydantic_core_schema__]))


def _with_type(schema: JsonSchemaValue) -> JsonSchemaValue:
    return {"properties": {"TYPE": schema}, "required": ["TYPE"]}


def _any_case(*words: str) -> JsonSchemaValue:
    """Editors complete from the list, and the pattern lets the other spellings pass."""
    return {"type": "string", "anyOf": [{"enum": list(words)}, {"pattern": _pattern(*words)}]}


def _pattern(*words: str) -> str:
    spellings = ("".join(f"[{c.upper()}{c.lower()}]" if c.isalpha() else f"[{c}]" for c in w) for w in words)
    return f"^({'|'.join(spellings)})$"
