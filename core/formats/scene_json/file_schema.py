"""The keys at the top of a scene file, in the order in which they are saved."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from core.formats.scene_json.animation_schema import AnimationEntry
from core.formats.scene_json.camera_schema import CameraEntry, ViewEntry
from core.formats.scene_json.choices import ByType
from core.formats.scene_json.entry import Entry
from core.formats.scene_json.environment_schema import EnvironmentEntry
from core.formats.scene_json.light_schema import LIGHT_TYPES
from core.formats.scene_json.material_schema import MATERIAL_TYPES
from core.formats.scene_json.medium_schema import MediumEntry
from core.formats.scene_json.object_schema import OBJECT_TYPES
from core.formats.scene_json.settings_schema import SettingsEntry
from core.formats.validation import Whole

VERSION = 2  # The newest that can be read. `saving/version.py` has what it adds.


class SceneFile(Entry):
    model_config = ConfigDict(alias_generator=str.capitalize)

    json_schema: str | None = Field(None, alias="$schema")  # For editors. It is never opened.
    version: Annotated[Whole, Field(ge=1, le=VERSION)] | None = Field(None, alias="VERSION")
    camera: CameraEntry
    cameras: list[ViewEntry] | None = None
    settings: SettingsEntry = Field(default_factory=SettingsEntry)
    environment: EnvironmentEntry = Field(default_factory=EnvironmentEntry)
    medium: MediumEntry | None = None
    materials: dict[str, Annotated[Any, ByType(MATERIAL_TYPES)]] = Field(default_factory=dict)
    objects: list[Annotated[Any, ByType(OBJECT_TYPES)]] = Field(default_factory=list)
    lights: list[Annotated[Any, ByType(LIGHT_TYPES)]] = Field(default_factory=list)
    animation: AnimationEntry = Field(default_factory=AnimationEntry)
