"""What release 1.0 may have read otherwise from the same files. Any other difference is an edit."""

from core.scene import EnvironmentMap, Scene
from core.scene.shapes import materials_of

GLTF_SUFFIXES = (".gltf", ".glb")
REDESIGNED = ("prism",)  # Built-in scenes.
TEXTURED = {"materials", "textures", "texture_shrinking"}
CONTENTS = {*TEXTURED, "geometry", "lights"}


def misread_parts(scene: Scene) -> frozenset[str]:
    """Name the hashes that may differ from that release's, though no file has changed."""
    document = scene.document
    is_alone = document.source is not None and document.source.path.suffix.lower() in GLTF_SUFFIXES
    if is_alone or scene.name in REDESIGNED:
        return frozenset({*CONTENTS, "camera", "environment"})

    parts: set[str] = set()
    if any(node.model for node in document.nodes.values()):
        parts |= CONTENTS
    if any(material.textures for material in materials_of(scene.objects)):  # It read fewer formats.
        parts |= TEXTURED
    source = scene.environment.source
    if isinstance(source, EnvironmentMap) and source.file and source.file.suffix.lower() == ".exr":
        parts.add("environment")
    return frozenset(parts)
