"""The JSON Schema of scene files, made from the models that check them. After changing a key, run

python -m core.formats.scene_json.json_schema docs/scene.schema.json
"""

import math
import sys
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from core.formats.scene_json.file_schema import VERSION, SceneFile
from core.formats.scene_json.material_schema import EditedEntry
from core.formats.scene_json.saving.text import json_bytes
from core.settings import Unstated

# pydantic leaves a limit under its own name if a validator comes before it.
LIMITS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


def scene_schema() -> dict[str, Any]:
    schema = SceneFile.model_json_schema(schema_generator=_Generator)
    definitions = schema.pop("$defs")
    head = {"$schema": _Generator.schema_dialect, "title": f"Wavelight scene, version {VERSION}"}
    return head | schema | {"$defs": definitions}


class _Generator(GenerateJsonSchema):
    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        return {LIMITS.get(key, key): value for key, value in super().generate_inner(schema).items()}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        """An unknown key is refused, so that an editor marks a misspelling. Docstrings speak of the code."""
        made = super().model_schema(schema)
        for value in made["properties"].values():
            if schema["cls"] is EditedEntry or value.get("default") in (None, math.inf):
                value.pop("default", None)
        kept = {key: made[key] for key in ("type", "properties", "required") if key in made}
        return kept | {"additionalProperties": False}

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """An editor must not fill in a default that means something else once it is stated."""
        if isinstance(schema.get("default"), Unstated):
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        """The items of every tuple are alike."""
        made = super().tuple_schema(schema)
        made["items"] = made.pop("prefixItems")[0]
        return made


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(json_bytes(scene_schema()))
