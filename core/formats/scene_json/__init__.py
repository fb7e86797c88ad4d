"""The scene JSON, which extends the format of the University of Pennsylvania's CIS 5650 path tracer."""

from core.formats.scene_json.reader import load_json_scene

__all__ = ["load_json_scene"]
