"""The JSON Schema as it stands in docs/."""

import json
from pathlib import Path

from jsonschema import Draft202012Validator

ROOT = Path(__file__).parents[2]
SCHEMA = ROOT / "docs/scene.schema.json"
VALIDATOR = Draft202012Validator(json.loads(SCHEMA.read_bytes()))
